"""A shopper's cart, which must hold what that shopper put in it and nothing else."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

from dallah.cluster.drills.forms import form_with
from dallah.cluster.drills.goods import Listed
from dallah.cluster.drills.visitor import GaveUp, Visitor

_LINE = re.compile(r'<li>\s*<span class="shot">.*?<a href="([^"?]+).*?<output>(\d+)<', re.DOTALL)
MOST_TRIES = 30


class Cart:
    def __init__(self, visitor: Visitor, listing: Mapping[str, Listed]) -> None:
        self._visitor, self._record = visitor, visitor.record
        self._skus = {unquote(listed.path): sku for sku, listed in listing.items()}
        self._unsure: set[str] = set()  # an add of these was cut off, and may yet arrive
        self.lines: dict[str, int] = {}

    def add(self, product_page: str, sku: str, quantity: int) -> None:
        """After an add that was cut off, a shopper looks in the cart before adding again."""
        form = form_with(product_page, "product") | {"quantity": str(quantity)}
        for _ in range(MOST_TRIES):
            if self._visitor.try_send("POST", "/cart/add", [303], data=form) is not None:
                break
            self._unsure.add(sku)
            with suppress(GaveUp):
                if sku in self._shown():
                    break
        else:
            self._record.surprises.append(f"Adding {sku} to a cart never got an answer.")
            raise GaveUp
        if not self.lines:
            self._record.cart_tokens.append(self._visitor.http.cookies["cart"])
        self.lines[sku] = quantity
        self.check()

    def check(self) -> None:
        shown = self._shown()
        for sku in self._unsure:
            if shown.get(sku, 0) > self.lines[sku]:
                self._record.adds_repeated.append(sku)
                self.lines[sku] = shown[sku]
        if shown != self.lines:
            is_foreign = any(self.lines.get(sku) != units for sku, units in shown.items())
            found = self._record.carts_shared if is_foreign else self._record.carts_lost
            found.append(f"A shopper put in {self.lines} and saw {shown}.")
            raise GaveUp

    def _shown(self) -> dict[str, int]:
        lines = _LINE.findall(self._visitor.get("/cart").text)
        return {self._skus[unquote(path)]: int(units) for path, units in lines}
