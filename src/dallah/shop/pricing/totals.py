"""The subtotal, discount, shipping, VAT and total rows, shared by all pages and mail."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from django.utils.translation import gettext as _

from dallah.shop.money import money_writer
from dallah.shop.pricing.agreed_terms import AppliedOffer
from dallah.shop.pricing.quote import percent


class Totalled(Protocol):
    """A quote or an order."""

    @property
    def currency(self) -> str: ...
    @property
    def subtotal(self) -> int: ...
    @property
    def discount(self) -> int: ...
    @property
    def offer_discount(self) -> int: ...
    @property
    def applied_offers(self) -> Sequence[AppliedOffer]: ...
    @property
    def coupon_code(self) -> str: ...
    @property
    def shipping_label(self) -> str: ...
    @property
    def requires_shipping(self) -> bool: ...
    @property
    def cod_fee(self) -> int: ...
    @property
    def shipping(self) -> int: ...
    @property
    def tax(self) -> int: ...
    @property
    def tax_rate(self) -> int: ...
    @property
    def tax_included(self) -> bool: ...
    @property
    def is_export(self) -> bool: ...
    @property
    def vat_deducted(self) -> int: ...
    @property
    def total(self) -> int: ...


class Row(NamedTuple):
    kind: str  # "part", "total", or "note" for what explains the total
    label: str
    amount: str


def offer_names(of: Totalled) -> str:
    return _(", ").join(each.label for each in of.applied_offers)


def _discounts(of: Totalled) -> list[tuple[str, int]]:
    if not of.discount:
        return []
    return [
        (_("Offer: %(names)s") % {"names": offer_names(of)}, of.offer_discount),
        (_("Discount (%(code)s)") % {"code": of.coupon_code}, of.discount - of.offer_discount),
    ]


def _no_fee(of: Totalled) -> str:
    return _("Free") if of.shipping_label else _("Shown at checkout")


def total_rows(of: Totalled) -> list[Row]:
    money, rate = money_writer(of.currency), {"rate": percent(of.tax_rate)}
    rows = [Row("part", _("Subtotal"), money(of.subtotal))]
    rows += [Row("part", label, f"−{money(amount)}") for label, amount in _discounts(of) if amount]
    if of.requires_shipping:
        rows.append(Row("part", _("Shipping"), money(of.shipping) if of.shipping else _no_fee(of)))
    if of.cod_fee:
        rows.append(Row("part", _("Cash on delivery fee"), money(of.cod_fee)))
    if of.tax and not of.tax_included:
        rows.append(Row("part", _("VAT (%(rate)s%%)") % rate, money(of.tax)))
    rows.append(Row("total", _("Total"), money(of.total)))
    if of.tax and of.tax_included:
        rows.append(Row("note", _("Includes VAT (%(rate)s%%)") % rate, money(of.tax)))
    if of.is_export and of.tax_rate:
        is_unchanged = of.tax_included and not of.vat_deducted
        label = _("VAT on exports (%(rate)s%%)")
        if is_unchanged:
            label = _("VAT on exports (%(rate)s%%), with prices unchanged")
        rows.append(Row("note", label % {"rate": 0}, money(0)))
    if of.vat_deducted:
        rows.append(Row("note", _("VAT already taken off the prices"), money(of.vat_deducted)))
    return rows
