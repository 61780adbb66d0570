"""Checking that the stored data agrees with itself.

Each check is a single statement, so it sees one moment even while orders flow.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

from dallah.shop.catalog.models import StockItem, StockMove, Variant
from dallah.shop.invoices.audit import invoice_problems
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import FIRST_NUMBER, Credit, Order, OrderKey, OrderLine
from dallah.shop.payments.models import Payment, Refund
from dallah.shop.pricing.models import Coupon
from dallah.shop.pricing.quote import tax_on


class Problem(NamedTuple):
    code: str
    message: str


def find_problems() -> Iterator[Problem]:
    yield from _file()
    yield from _stock()
    yield from _lines()
    yield from _orders()
    yield from _lost_orders()
    yield from _coupons()
    yield from map(Problem._make, invoice_problems())


def _sum(rows: QuerySet[Any], owner: str, column: str | Combinable) -> Coalesce:
    """The sum of `column` over the `rows` that belong to the outer row."""
    own = rows.filter(**{owner: OuterRef("pk")}).order_by().values(owner)
    return Coalesce(Subquery(own.annotate(sum=Sum(column)).values("sum")), 0)


def _file() -> Iterator[Problem]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check")
            for (result,) in cursor.fetchall():
                if result != "ok":
                    yield Problem("database_damaged", f"SQLite reports: {result}")


def _stock() -> Iterator[Problem]:
    items = StockItem.objects.annotate(ledger=_sum(StockMove.objects.all(), "item", "delta"))
    for item in items.exclude(quantity=F("ledger")):
        skus = ", ".join(Variant.objects.filter(stock=item).values_list("sku", flat=True))
        yield Problem(
            "stock_ledger",
            f"Stock of {skus or f'item {item.pk}'} is {item.quantity}, "
            f"but its ledger adds up to {item.ledger}.",
        )


def _lines() -> Iterator[Problem]:
    wrong = OrderLine.objects.exclude(total=F("unit_price") * F("quantity"))
    for line in wrong.select_related("order"):
        yield Problem(
            "line_total", f"Order {line.order.number}: {line.sku} is not price times quantity."
        )


def _orders() -> Iterator[Problem]:
    keys = OrderKey.objects.filter(
        order_id=OuterRef("pk"), pk=OuterRef("number") - (FIRST_NUMBER - 1)
    )
    sales = StockMove.objects.filter(reason=StockMove.Reason.ORDER)
    orders = Order.objects.annotate(
        of_lines=_sum(OrderLine.objects.all(), "order_id", "total"),
        of_discounts=_sum(OrderLine.objects.all(), "order_id", "discount"),
        taxed=_sum(OrderLine.objects.filter(taxable=True), "order_id", F("total") - F("discount")),
        of_credits=_sum(Credit.objects.all(), "order_id", "total"),
        of_refunds=_sum(Refund.objects.exclude(state=Refund.State.FAILED), "order_id", "amount"),
        of_payments=_sum(Payment.objects.all(), "order_id", "amount"),
        units=_sum(OrderLine.objects.filter(took_stock=True), "order_id", "quantity"),
        moved=_sum(sales, "order_id", "delta"),
        has_key=Exists(keys),
    )
    for order in orders.order_by("pk").iterator():
        fees = order.shipping + order.cod_fee
        taxed = int(order.taxed) + (fees if order.tax_shipping else 0)
        tax = tax_on(taxed, order.tax_rate, order.tax_included)
        total = order.subtotal - order.discount + fees + (0 if order.tax_included else tax)
        for code, name, stored, right in (
            ("order_total", "subtotal", order.subtotal, int(order.of_lines)),
            ("order_total", "tax", order.tax, tax),
            ("order_total", "total", order.total, total),
            ("order_total", "discount", order.discount, int(order.of_discounts)),
            ("credits", "credited amount", order.credited, int(order.of_credits)),
            ("payments", "refunded amount", order.refunded, int(order.of_refunds)),
            ("payments", "paid amount", order.paid, int(order.of_payments)),
        ):
            if stored != right:
                said, found = (decimal_string(n, order.currency) for n in (stored, right))
                yield Problem(
                    code, f"Order {order.number}: its {name} is {said}, but its parts give {found}."
                )
        if order.of_refunds > order.of_payments:
            yield Problem("payments", f"Order {order.number}: its refunds exceed its payments.")
        if order.units != -order.moved:
            yield Problem(
                "order_stock",
                f"Order {order.number} holds {order.units} counted units, "
                f"but took {-order.moved} from stock.",
            )
        if not order.has_key:
            yield Problem("order_number", f"Order {order.number} was never given that number.")


def _lost_orders() -> Iterator[Problem]:
    for key in OrderKey.objects.filter(~Exists(Order.objects.filter(pk=OuterRef("order_id")))):
        yield Problem("order_missing", f"Order {key.number} was placed, but is not there.")


def _coupons() -> Iterator[Problem]:
    for coupon in Coupon.objects.annotate(used=Count("redemption")).exclude(uses=F("used")):
        yield Problem(
            "coupon_uses", f"Coupon {coupon} counts {coupon.uses} uses, but has {coupon.used}."
        )
