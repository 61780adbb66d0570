"""A shopper who looks around, and notes each price that the shop shows."""

import random
import re
from collections.abc import Mapping
from urllib.parse import urlencode

import httpx

from dallah.cluster.drills.goods import REPRICED, STEADY, Listed, whole
from dallah.cluster.drills.record import Kind, Sighting
from dallah.cluster.drills.visitor import Visitor

_PRICE = re.compile(r'"product:price:amount" content="([0-9.]+)"')
_FILES = re.compile(r'(?:href|src)="((?:http://127\.0\.0\.1:\d+)?/(?:static|media)/[^"]+)"')


def files_in(page: str) -> list[str]:
    return _FILES.findall(page)


class Browsing:
    def __init__(
        self, visitor: Visitor, listing: Mapping[str, Listed], chance: random.Random
    ) -> None:
        self._visitor, self._listing, self._chance = visitor, listing, chance
        self._record = visitor.record

    def product_page(self, sku: str, kind: Kind = Kind.PAGE, prefix: str = "") -> httpx.Response:
        asked = self._record.now()
        reply = self._visitor.get(prefix + self._listing[sku].path, kind)
        self._saw(sku, _PRICE.findall(reply.text)[0], asked, reply)
        return reply

    def product_by_api(self, sku: str) -> None:
        asked = self._record.now()
        reply = self._visitor.get(self._listing[sku].api_path)
        self._saw(sku, reply.json()["variants"][0]["price"], asked, reply)

    def look_around(self) -> None:
        good = self._chance.choice(REPRICED * 2 + STEADY)
        prefix, turn = self._chance.choice(["", "", "/en"]), self._chance.random()
        if turn < 0.15:
            self._visitor.get(prefix + self._chance.choice(["/", "/products"]))
        elif turn < 0.3:
            self._search(good.sku, good.name)
        elif turn < 0.45:
            self.product_by_api(good.sku)
        else:
            page = self.product_page(good.sku, prefix=prefix).text
            if turn > 0.8:  # other browsers have them already
                self._visitor.get(self._chance.choice(files_in(page)), Kind.FILE)

    def _search(self, sku: str, words: str) -> None:
        asked = self._record.now()
        reply = self._visitor.get(f"/api/v1/products?{urlencode({'q': words, 'limit': 5})}")
        found = [product["variants"][0] for product in reply.json()["items"]]
        if sku not in [variant["sku"] for variant in found]:
            self._record.surprises.append(f"A search for the name of {sku} did not find it.")
        for variant in found:
            self._saw(variant["sku"], variant["price"], asked, reply)

    def _saw(self, sku: str, price: str, asked: float, reply: httpx.Response) -> None:
        by_cdn = reply.headers.get("X-CDN-Cache") == "HIT"
        self._record.sightings.append(Sighting(sku, whole(price), asked, by_cdn))
