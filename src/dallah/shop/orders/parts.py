"""What the buyer pays for each part of an order, and what is left of it after credits."""

from collections import Counter
from typing import NamedTuple

from dallah.shop.money import allocate
from dallah.shop.orders.models import Order, OrderLine

SHIPPING = "shipping"
COD_FEE = "cod_fee"


class Part(NamedTuple):
    key: str  # a line's position as text, `SHIPPING` or `COD_FEE`
    line: OrderLine | None
    taxable: bool
    units: int
    value: int  # after its share of the discount, with its share of the tax

    @property
    def units_back(self) -> int:
        """Of a line from `parts_left`, how many credits have taken back."""
        return self.line.quantity - self.units if self.line else 0


def parts_of(order: Order) -> list[Part]:
    """Their values add up to the order's total."""
    parts = [
        Part(str(line.position), line, line.taxable, line.quantity, line.total - line.discount)
        for line in order.lines.all()
    ]
    fees = ((SHIPPING, order.shipping), (COD_FEE, order.cod_fee))
    parts += [Part(key, None, order.tax_shipping, 1, fee) for key, fee in fees if fee]
    if order.tax_included:
        return parts
    shares = allocate(order.tax, [part.value if part.taxable else 0 for part in parts])
    return [p._replace(value=p.value + share) for p, share in zip(parts, shares, strict=True)]


def parts_left(order: Order) -> list[Part]:
    """The units and value of each part that no credit has taken back."""
    units: Counter[str] = Counter()
    value: Counter[str] = Counter()
    for credit in order.credits.all():
        for taken in credit.parts:
            units[taken["key"]] += taken["units"]
            value[taken["key"]] += taken["value"]
    return [
        part._replace(units=part.units - units[part.key], value=part.value - value[part.key])
        for part in parts_of(order)
    ]


def goods_left(order: Order) -> list[tuple[OrderLine, int]]:
    """The lines that a parcel would hold, each with its units."""
    return [(part.line, part.units) for part in parts_left(order) if part.line and part.units]
