"""The load test's mix of shoppers, as bytes for the generator."""

import re
from collections.abc import Iterator
from random import Random
from urllib.parse import urlencode

from benchmarks.traffic.arrivals import Ask
from dallah.loadtest.discovery import Catalog
from dallah.loadtest.mix import Mix, Visit

PLACING = "placing"  # the one request of an order that makes it
_CART = re.compile(rb"\r\nset-cookie: *(cart=[^;]+)")
_LOCATION = re.compile(rb"\r\nlocation: (\S+)")


class Shoppers:
    def __init__(self, catalog: Catalog, port: int) -> None:
        self._mix = Mix(catalog, Random(8))  # noqa: S311
        self.host = f"127.0.0.1:{port}"

    def plan(self, *stages: tuple[float, float]) -> Iterator[tuple[float, Ask]]:
        """Each stage is a rate and its seconds. The next follows with no pause."""
        began = 0.0
        for rate, seconds in stages:
            for due, visit in self._mix.visits(rate, seconds, orders=True):
                yield began + due, self._first(visit)
            began += seconds

    def popular_product(self) -> str:
        return self._mix.page(Visit.PRODUCT)

    def _first(self, visit: Visit) -> Ask:
        if visit not in (Visit.CART, Visit.ORDER):
            return Ask(visit, self.get(self._mix.page(visit), "Accept-Encoding: gzip"))

        def with_cart(head: bytes, _: bytes) -> Ask:
            cookie = f"Cookie: {_CART.findall(head)[0].decode()}"
            if visit == Visit.CART:
                return Ask(visit, self.get("/cart", cookie))
            return self._checkout(cookie)

        # An order's own addition to its cart is, to the shop, like any other.
        return Ask(Visit.CART, self._post("/cart/add", self._mix.cart_form()), 303, with_cart)

    def _checkout(self, cookie: str) -> Ask:
        def submit(_: bytes, page: bytes) -> Ask:
            form = self._mix.checkout_form(page.decode())
            return Ask(PLACING, self._post("/checkout", form, cookie), 303, see_order)

        def see_order(head: bytes, _: bytes) -> Ask:
            return Ask(Visit.ORDER, self.get(_LOCATION.findall(head)[0].decode()))

        return Ask(Visit.ORDER, self.get("/checkout", cookie), then=submit)

    def get(self, path: str, *headers: str) -> bytes:
        return "\r\n".join(
            [f"GET {path} HTTP/1.1", f"Host: {self.host}", *headers, "\r\n"]
        ).encode()

    def _post(self, path: str, form: dict[str, str], *headers: str) -> bytes:
        body = urlencode(form)
        lines = [f"POST {path} HTTP/1.1", f"Host: {self.host}", f"Origin: http://{self.host}"]
        lines += ["Content-Type: application/x-www-form-urlencoded", f"Content-Length: {len(body)}"]
        return "\r\n".join([*lines, *headers, "", body]).encode()
