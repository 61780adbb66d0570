"""A merchant who makes changes at the peak, and looks at once whether the pages show them."""

import json
from collections.abc import Iterator
from urllib.parse import unquote, urlencode

from benchmarks.traffic.arrivals import Ask
from benchmarks.traffic.shoppers import Shoppers

CHANGING, LOOKING = "changing", "looking"


class Merchant:
    def __init__(self, shoppers: Shoppers, staff_headers: dict[str, str]) -> None:
        self._shoppers, self._headers = shoppers, staff_headers

    def change_a_setting(self) -> Iterator[tuple[float, Ask]]:
        """Rename the shop, which changes every page."""
        name = "متجر البيت الكبير"
        pages = [self._shoppers.popular_product() for _ in range(3)]
        yield 0, self._change("settings", {"name": name}, name, pages)

    def edit_products(self, seconds: float) -> Iterator[tuple[float, Ask]]:
        """Each second, lower the price of a product that shoppers are likely to be looking at."""
        for second in range(int(seconds)):
            path, price = self._shoppers.popular_product(), f"9.{99 - second % 100:02}"
            words = unquote(path).rpartition("/")[2].split("-")
            pages = [path, f"/search?{urlencode({'q': ' '.join(words)})}"]
            yield second, self._change(f"variants/P{words[-1]}-0", {"price": price}, price, pages)

    def _change(self, route: str, values: dict[str, str], shown: str, pages: list[str]) -> Ask:
        def look_at(left: list[str]) -> Ask | None:
            if not left:
                return None
            request = self._shoppers.get(left[0])
            return Ask(LOOKING, request, then=lambda *_: look_at(left[1:]), shows=shown.encode())

        body = json.dumps(values)
        headers = self._headers | {"Host": self._shoppers.host, "Content-Length": len(body)}
        lines = [f"PATCH /api/v1/staff/{route} HTTP/1.1", "Content-Type: application/json"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        request = "\r\n".join([*lines, "", body]).encode()
        return Ask(CHANGING, request, then=lambda *_: look_at(pages))
