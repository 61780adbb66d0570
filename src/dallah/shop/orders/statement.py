"""Builds the buyer's view of an order: remaining items, totals, payments and balance."""

from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from dallah.shop.money import format_money, share_of
from dallah.shop.orders.models import CLOSED, Order, OrderLine, Status
from dallah.shop.orders.parts import COD_FEE, SHIPPING, parts_left
from dallah.shop.orders.queries import lines_of
from dallah.shop.pricing.totals import Row, total_rows


class Statement(NamedTuple):
    lines: list[OrderLine]
    rows: list[Row]  # the totals, then the payments
    methods: str


def statement_of(order: Order, lines: list[OrderLine] | None = None) -> Statement:
    """Return the order's statement. A closed or fully credited order is shown as it was placed.

    Pass its `lines` if they are already loaded, to save a query.
    """
    lines, rows = lines or lines_of(order), total_rows(order)
    if order.credited:
        lines, rows = _after_credits(order) or (lines, [*rows, _taken_off(order, order.credited)])
    if order.buyer_paid or order.credited or order.status == Status.DELIVERED:
        rows += _payment_rows(order)
    return Statement(lines, rows, methods_of(order))


def _after_credits(order: Order) -> tuple[list[OrderLine], list[Row]] | None:
    parts = {part.key: part for part in parts_left(order) if part.units}
    lines = [_with_units(part.line, part.units) for part in parts.values() if part.line]
    if not lines or order.status in CLOSED:
        return None
    left = copy(order)  # it is never saved
    left.subtotal = sum(line.total for line in lines)
    left.vat_deducted = sum(line.listed_price * line.quantity for line in lines) - left.subtotal
    left.discount = sum(line.discount for line in lines)
    left.offer_discount = sum(line.offer_discount for line in lines)
    left.shipping = order.shipping if SHIPPING in parts else 0
    left.cod_fee = order.cod_fee if COD_FEE in parts else 0
    left.tax -= sum(credit.tax for credit in order.credits.all())
    left.total -= order.credited
    listed = left.subtotal - left.discount + left.shipping + left.cod_fee
    rows = total_rows(left)
    if lowered := listed + (0 if order.tax_included else left.tax) - left.total:
        rows.insert(1, _taken_off(order, lowered))
    return lines, rows


def _with_units(line: OrderLine, units: int) -> OrderLine:
    left = copy(line)
    left.quantity, left.total = units, units * line.unit_price
    left.discount = line.discount - share_of(line.discount, line.quantity - units, line.quantity)
    gone = share_of(line.offer_discount, line.quantity - units, line.quantity)
    left.offer_discount = line.offer_discount - gone
    return left


def _taken_off(order: Order, amount: int) -> Row:
    """Return the row for a credit. A negative amount is what the shop kept of a returned item."""
    money = format_money(abs(amount), order.currency)
    if amount < 0:
        return Row("part", _("Kept from returned items"), money)
    if order.status == Status.CANCELLED:
        return Row("part", _("Cancelled, so not charged"), f"−{money}")
    return Row("part", _("Taken off the order"), f"−{money}")


def _payment_rows(order: Order) -> list[Row]:
    # A refund on its way to a gateway may yet fail, so it is not shown as done.
    refunds = order.refunds.all() if order.refunded else ()
    sent = sum(refund.amount for refund in refunds if refund.state == refund.State.DONE)
    amounts = (
        ("part", _("Amount paid"), order.buyer_paid),
        ("part", _("Amount refunded"), sent),
        ("total", _("To be refunded to you"), order.owed + order.refunded - sent),
        ("total", _("Left to pay"), order.due),
    )
    return [Row(kind, label, format_money(n, order.currency)) for kind, label, n in amounts if n]


def methods_of(order: Order, payments: Iterable[Any] | None = None) -> str:
    """Name the payment methods that were used, and the one for any amount still outstanding.

    Give the order's `payments` if they have been read already.
    """
    if payments is None:
        payments = order.payments.all() if order.paid else ()
    labels = [payment.label for payment in sorted(payments, key=lambda p: p.created_at)]
    if order.outstanding or not labels:
        labels.append(order.payment_label)
    return " + ".join(dict.fromkeys(labels))
