"""The rows under a list of items, worded the same on every page and in mail."""

from typing import NamedTuple, Protocol

from django.utils.translation import gettext as _

from dallah.shop.money import format_money
from dallah.shop.pricing.quote import percent


class Totalled(Protocol):
    """A quote or an order."""

    @property
    def currency(self) -> str: ...
    @property
    def subtotal(self) -> int: ...
    @property
    def shipping(self) -> int: ...
    @property
    def tax(self) -> int: ...
    @property
    def tax_rate(self) -> int: ...
    @property
    def tax_included(self) -> bool: ...
    @property
    def total(self) -> int: ...


class Row(NamedTuple):
    kind: str  # "part", "total", or "note" for tax that is already in the total
    label: str
    amount: str


def total_rows(of: Totalled) -> list[Row]:
    def money(amount: int) -> str:
        return format_money(amount, of.currency)

    rate = {"rate": percent(of.tax_rate)}
    rows = [
        Row("part", _("Subtotal"), money(of.subtotal)),
        Row("part", _("Shipping"), money(of.shipping) if of.shipping else _("Free")),
    ]
    if of.tax_rate and not of.tax_included:
        rows.append(Row("part", _("VAT (%(rate)s%%)") % rate, money(of.tax)))
    rows.append(Row("total", _("Total"), money(of.total)))
    if of.tax_rate and of.tax_included:
        rows.append(Row("note", _("Includes VAT (%(rate)s%%)") % rate, money(of.tax)))
    return rows
