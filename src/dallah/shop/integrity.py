"""The data integrity checks of `dallah check`.

Each check is a single statement, so it sees one snapshot even while orders are being placed. The
check of listing data cannot be, and reads whatever looks wrong a second time.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce

from dallah.infra.partitioning.catalog import distributed_tables
from dallah.infra.partitioning.snapshot import consistent_snapshot
from dallah.infra.statements import run
from dallah.shop.catalog.listing_data import wrong_product_ids
from dallah.shop.catalog.models import StockItem, StockMove, Variant
from dallah.shop.invoices.integrity import invoice_problems
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import (
    ArchivedMonth,
    Credit,
    Order,
    OrderKey,
    OrderLine,
    Status,
)
from dallah.shop.orders.parts import recalculate_total
from dallah.shop.orders.queries import orders_with_wrong_numbers, orders_with_wrong_stock
from dallah.shop.payments.courier_cash import cash_held
from dallah.shop.payments.models import DOOR_METHODS, Payment, Refund
from dallah.shop.pricing.edit_promotions import end_of_last_offer
from dallah.shop.pricing.models import Coupon
from dallah.shop.reports.audit import wrong_sums
from dallah.shop.store.models import current_store
from dallah.shop.store.vat_reasons import VatReason


class Problem(NamedTuple):
    code: str
    message: str


def find_problems(*, with_filters: bool = True) -> Iterator[Problem]:
    # On Citus, a statement sees each server at another moment.
    held = not connection.in_atomic_block and distributed_tables()
    with consistent_snapshot() if held else nullcontext():
        yield from _problems(with_filters)


def _problems(with_filters: bool) -> Iterator[Problem]:
    yield from _file()
    yield from _stock()
    if with_filters:
        yield from _listing_data()
    yield from _lines()
    yield from _vat_of_lines()
    yield from _orders()
    yield from _stock_of_orders()
    yield from _numbers()
    yield from _archives()
    yield from _coupons()
    yield from _offers()
    yield from map(Problem._make, invoice_problems())
    yield from (Problem("report_sums", each) for each in wrong_sums(current_store().time_zone))


def _sum(rows: QuerySet[Any], owner: str, column: str | Combinable) -> Coalesce:
    """The sum of `column` over the `rows` that belong to the outer row."""
    own = rows.filter(**{owner: OuterRef("pk")}).order_by().values(owner)
    return Coalesce(Subquery(own.annotate(sum=Sum(column)).values("sum")), 0)


def _file() -> Iterator[Problem]:
    if connection.vendor == "sqlite":
        for (result,) in run("PRAGMA quick_check"):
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


def _listing_data() -> Iterator[Problem]:
    for pk in wrong_product_ids():
        yield Problem(
            "listing_data",
            f"Product {pk}: its sort prices or filter values do not match the product. "
            "Saving it fixes them, and so does a job that runs once a day.",
        )


def _lines() -> Iterator[Problem]:
    wrong = OrderLine.objects.exclude(total=F("unit_price") * F("quantity"))
    for line in wrong.select_related("order"):
        yield Problem(
            "line_total", f"Order {line.order.number}: {line.sku} is not price times quantity."
        )


def _vat_of_lines() -> Iterator[Problem]:
    """Exactly the shipped lines of an export are zero-rated as exported goods."""
    exported = Q(order__is_export=True, requires_shipping=True)
    said = Q(vat_reason=VatReason.EXPORTED_GOODS)
    wrong = (exported & ~said & ~Q(vat_reason=VatReason.OUT_OF_SCOPE)) | (said & ~exported)
    wrong |= Q(taxable=True) & ~Q(vat_reason="")
    for line in OrderLine.objects.filter(wrong).select_related("order"):
        yield Problem(
            "line_vat",
            f"Order {line.order.number}: the VAT of {line.sku} does not fit "
            "its reason or where the order goes.",
        )


def _orders() -> Iterator[Problem]:
    orders = Order.objects.annotate(
        of_lines=_sum(OrderLine.objects.all(), "order_id", "total"),
        of_discounts=_sum(OrderLine.objects.all(), "order_id", "discount"),
        of_offers=_sum(OrderLine.objects.all(), "order_id", "offer_discount"),
        taxed=_sum(OrderLine.objects.filter(taxable=True), "order_id", F("total") - F("discount")),
        of_credits=_sum(Credit.objects.all(), "order_id", "total"),
        of_refunds=_sum(Refund.objects.exclude(state=Refund.State.FAILED), "order_id", "amount"),
        of_payments=_sum(Payment.objects.all(), "order_id", "amount"),
        of_cash=_sum(Payment.objects.filter(method__in=DOOR_METHODS), "order_id", "amount"),
    )
    for order in orders.order_by("pk").iterator():
        tax, total = recalculate_total(order, int(order.taxed), order.cod_fee)
        held = cash_held(order, int(order.of_cash))
        named = sum(each.discount for each in order.applied_offers)
        for code, name, stored, right in (
            ("order_total", "subtotal", order.subtotal, int(order.of_lines)),
            ("order_total", "tax", order.tax, tax),
            ("order_total", "total", order.total, total),
            ("order_total", "discount", order.discount, int(order.of_discounts)),
            ("order_total", "discount by offers", order.offer_discount, int(order.of_offers)),
            ("order_total", "discount by named offers", order.offer_discount, named),
            ("credits", "credited amount", order.credited, int(order.of_credits)),
            ("payments", "refunded amount", order.refunded, int(order.of_refunds)),
            ("payments", "paid amount", order.paid, int(order.of_payments)),
            ("courier_cash", "cash with the courier", order.with_courier, held),
        ):
            if stored != right:
                said, found = (decimal_string(n, order.currency) for n in (stored, right))
                yield Problem(
                    code, f"Order {order.number}: its {name} is {said}, but its parts give {found}."
                )
        if order.is_export and (order.tax_shipping or not order.goes_by_courier):
            yield Problem(
                "order_total",
                f"Order {order.number}: it is an export, but is not delivered or has taxed fees.",
            )
        if order.of_refunds > order.of_payments + held:
            yield Problem("payments", f"Order {order.number}: its refunds exceed its payments.")
        if fault := _fault_at_door(order):
            yield Problem("courier_cash", f"Order {order.number}: {fault}.")


def _fault_at_door(order: Order) -> str:
    """Every delivered cash order, and no other, has put what was due on its courier's account."""
    if order.status not in (Status.DELIVERED, Status.RETURNED):
        return "a courier is charged for it, but it was not delivered" if order.cash_at_door else ""
    is_uncounted = order.price_at_door < order.total - order.credited
    if order.is_cod and order.status == Status.DELIVERED and is_uncounted:
        return "it was delivered for cash, but no courier is charged with all of its price"
    return ""


def _stock_of_orders() -> Iterator[Problem]:
    for number, units, moved in orders_with_wrong_stock():
        yield Problem(
            "order_stock",
            f"Order {number} holds {units} counted units, but took {-moved} from stock.",
        )


def _numbers() -> Iterator[Problem]:
    for number, given in orders_with_wrong_numbers():
        if number is None:
            yield Problem("order_missing", f"Order {given} was placed, but is not there.")
        else:
            yield Problem("order_number", f"Order {number} was never given that number.")


def _archives() -> Iterator[Problem]:
    for each in ArchivedMonth.objects.order_by("month"):
        keys = OrderKey.objects.filter(order_id__gte=each.first_id, order_id__lt=each.end_id)
        present = Order.objects.filter(pk__gte=each.first_id, pk__lt=each.end_id)
        if (absent := keys.count() - present.count()) != each.orders:
            yield Problem(
                "order_missing",
                f"{absent} orders of {each.month} are not there, but {each.orders} were archived.",
            )


def _offers() -> Iterator[Problem]:
    if current_store().offers_until != end_of_last_offer():
        yield Problem("offers", "The shop's record of its offers is stale. Save any offer again.")
    beyond = Q(offer_discount__gt=F("discount")) | Q(discount__gt=F("total"))
    for line in OrderLine.objects.filter(beyond).select_related("order"):
        yield Problem(
            "order_total", f"Order {line.order.number}: the discount of {line.sku} is too large."
        )


def _coupons() -> Iterator[Problem]:
    for coupon in Coupon.objects.annotate(used=Count("redemption")).exclude(uses=F("used")):
        yield Problem(
            "coupon_uses", f"Coupon {coupon} counts {coupon.uses} uses, but has {coupon.used}."
        )
