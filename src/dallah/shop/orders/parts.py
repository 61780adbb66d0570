"""Splits an order's total into parts (lines, shipping, cash fee), before and after credits."""

from collections.abc import Iterable
from typing import NamedTuple

from dallah.shop.money import allocate, share_of
from dallah.shop.orders.models import Order, OrderLine
from dallah.shop.pricing.quote import TaxTerms, tax_and_total
from dallah.shop.store.vat_reasons import VatReason

SHIPPING = "shipping"
COD_FEE = "cod_fee"


class Part(NamedTuple):
    key: str  # a line's position as text, `SHIPPING` or `COD_FEE`
    line: OrderLine | None
    taxable: bool
    units: int
    value: int  # after its share of the discount, with its share of the tax
    kept: int = 0  # what the shop kept of the price of units that it took back for less

    def value_of(self, units: int) -> int:
        """Return the price of some of this part's units. The last units absorb any rounding."""
        return share_of(self.value, units, self.units) if units else 0

    def less(self, units: int, credited: int) -> "Part":
        """Return what is left of this part after a credit.

        Units leave at their own price, whatever they were credited at, so that one credit does
        not change what the other units are worth. An amount with no units lowers the price of
        those that are left, and comes out of `kept` only once that is used up.
        """
        price = self.value_of(units) if units else min(credited, self.value)
        kept = self.kept + price - credited
        value = self.value - price + min(0, kept)
        return self._replace(units=self.units - units, value=value, kept=max(0, kept))

    @property
    def units_back(self) -> int:
        """How many of the line's units have been credited. Use it on results of `parts_left`."""
        return self.line.quantity - self.units if self.line else 0


def parts_of(order: Order) -> list[Part]:
    """Return the order's parts. Their values add up to its total."""
    return with_tax(order, parts_as_priced(order, order.lines.all()))


def parts_as_priced(order: Order, lines: Iterable[OrderLine]) -> list[Part]:
    """Return the order's parts without any tax that is added to its prices."""
    parts = [
        Part(str(line.position), line, line.taxable, line.quantity, line.total - line.discount)
        for line in lines
    ]
    fees = ((SHIPPING, order.shipping), (COD_FEE, order.cod_fee))
    return parts + [Part(key, None, order.tax_shipping, 1, fee) for key, fee in fees if fee]


def with_tax(order: Order, parts: list[Part]) -> list[Part]:
    """Add to each of `parts_as_priced` its share of the tax, unless prices include it."""
    if order.tax_included:
        return parts
    shares = allocate(order.tax, [part.value if part.taxable else 0 for part in parts])
    return [p._replace(value=p.value + share) for p, share in zip(parts, shares, strict=True)]


def vat_reason_of(order: Order, part: Part) -> str:
    """Return the `VatReason` for which a part bears no VAT. It is empty if none was given."""
    return part.line.vat_reason if part.line else fee_vat_reason(order.is_export)


def fee_vat_reason(is_export: bool) -> str:
    """Return the reason of shipping and a cash fee that bear no VAT."""
    return VatReason.EXPORTED_GOODS.value if is_export else ""


def parts_left(order: Order) -> list[Part]:
    """Return each part with the units and value that have not been credited."""
    parts = {part.key: part for part in parts_of(order)}
    for credit in order.credits.all():
        for taken in credit.parts:
            parts[taken["key"]] = parts[taken["key"]].less(taken["units"], taken["value"])
    return list(parts.values())


def goods_left(order: Order) -> list[tuple[OrderLine, int]]:
    """Return each line that still has units to deliver, with that number of units."""
    return [(part.line, part.units) for part in parts_left(order) if part.line and part.units]


def parcel_of(order: Order) -> list[tuple[OrderLine, int]]:
    """Return those of `goods_left` that need shipping."""
    return [(line, units) for line, units in goods_left(order) if line.requires_shipping]


def recalculate_total(order: Order, taxable_goods: int, cod_fee: int) -> tuple[int, int]:
    """Return the order's tax and total with this cash fee, at the order's own rate of tax."""
    return tax_and_total(
        goods=order.subtotal - order.discount,
        taxable_goods=taxable_goods,
        fees=order.shipping + cod_fee,
        terms=TaxTerms(order.tax_rate, order.tax_included, order.tax_shipping),
    )
