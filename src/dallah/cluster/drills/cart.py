"""A shopper's cart, which must hold what that shopper put in it and nothing else."""

import re
import secrets
from collections.abc import Mapping
from urllib.parse import unquote

from dallah.cluster.drills.forms import form_with
from dallah.cluster.drills.goods import Listed
from dallah.cluster.drills.visitor import GaveUp, Visitor

_LINE = re.compile(r'<li>\s*<span class="shot">.*?<a href="([^"?]+).*?<output>(\d+)<', re.DOTALL)


class Cart:
    def __init__(self, visitor: Visitor, listing: Mapping[str, Listed]) -> None:
        self._visitor, self._record = visitor, visitor.record
        self._skus = {unquote(listed.path): sku for sku, listed in listing.items()}
        self.lines: dict[str, int] = {}

    def add(self, product_page: str, sku: str, quantity: int) -> None:
        made = {"quantity": str(quantity), "attempt": secrets.token_hex(8)}  # as the script does
        self._visitor.send(
            "POST", "/cart/add", [303], data=form_with(product_page, "product") | made
        )
        if not self.lines:
            self._record.cart_tokens.append(self._visitor.http.cookies["cart"])
        self.lines[sku] = quantity
        self.check()

    def check(self) -> None:
        shown = self._shown()
        if shown != self.lines:
            is_foreign = any(self.lines.get(sku) != units for sku, units in shown.items())
            found = self._record.carts_shared if is_foreign else self._record.carts_lost
            found.append(f"A shopper put in {self.lines} and saw {shown}.")
            raise GaveUp

    def _shown(self) -> dict[str, int]:
        lines = _LINE.findall(self._visitor.get("/cart").text)
        return {self._skus[unquote(path)]: int(units) for path, units in lines}
