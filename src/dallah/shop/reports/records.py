"""Reads orders with their lines, credits, payments and refunds, a batch at a time.

Each table is read by order ids, with no join. That bounds the memory, and suits partitioned and
sharded tables.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Case, F, Q, QuerySet, When
from django.db.models.functions import Lower

from dallah.shop.cash.filters import DUE_FROM_COURIER, UNCOLLECTED, WITH_COURIERS
from dallah.shop.orders.models import BALANCE, OWED, STATE, Credit, Order, OrderLine, Status
from dallah.shop.payments.models import KEPT_BY_COURIER, Payment, Refund

BATCH = 2000
NET_PAID = F("paid") + F("with_courier") - F("refunded")
# The lists of orders that wait for staff or for money, and the amount that each is waiting for.
QUEUES: dict[str, tuple[Q, Any]] = {
    "to_confirm": (Q(status=Status.PENDING), F("total")),
    "to_ship": (Q(status=Status.CONFIRMED, hold=""), F("total")),
    "with_couriers": (WITH_COURIERS, DUE_FROM_COURIER),
    "collected_by_couriers": (WITH_COURIERS & Q(with_courier__gt=0), F("with_courier")),
    "uncollected": (UNCOLLECTED, BALANCE),
    "owed": (OWED, BALANCE),
}

_OF_BUYER = ("id", "number", "customer_id", "phone", "lower_email", "net_paid")
_OF_PROFIT = (
    *("status", "source", "total", "discount", "shipping", "cod_fee"),
    *("tax", "tax_included", "tax_shipping", "credited", "paid", "refunded", "with_courier"),
    *("requires_shipping", "is_pickup", "shipping_cost", "refusal_cost"),
)
_OF_ORDER = (
    *(*_OF_BUYER, *_OF_PROFIT, *QUEUES, "state", "summed_as"),
    *("campaign", "coupon_code", "country_code", "city", "invoiced_at", "tax_rate", "is_export"),
)
_OF_LINE = ("position", "variant_id", "quantity", "total", "discount", "taxable", "unit_cost")
_OF_CREDIT = ("position", "parts", "tax", "restocked")
_OF_MONEY = ("id", "method", "amount", "created_at")


class OrderRecord(NamedTuple):
    """An order's rows, as named tuples of the columns above."""

    order: Any
    lines: Sequence[Any]
    credits: Sequence[Any]
    payments: Sequence[Any]
    refunds: Sequence[Any] = ()  # only those that are done


def records_of(ids: Sequence[UUID]) -> Iterator[list[OrderRecord]]:
    for start in range(0, len(ids), BATCH):
        some = ids[start : start + BATCH]
        yield _whole(list(_orders().filter(pk__in=some)), Q(order_id__in=some))


def records_between(start: UUID, end: UUID) -> Iterator[list[OrderRecord]]:
    """Yield the orders in a half-open range of ids."""
    for orders, own in _batches(_orders(), start, end):
        yield _whole(orders, own)


def product_records_between(start: UUID, end: UUID) -> Iterator[list[OrderRecord]]:
    """Yield only what the profit of each line needs, and with the lines' names."""
    placed = Order.objects.exclude(status=Status.CANCELLED).order_by("pk")
    for orders, own in _batches(placed.values_list("id", *_OF_PROFIT, named=True), start, end):
        yield _joined(
            orders,
            _by_order(OrderLine.objects.filter(own), *_OF_LINE, "name", "name_en"),
            _by_order(Credit.objects.filter(own), *_OF_CREDIT),
            _by_order(Payment.objects.filter(own, method=KEPT_BY_COURIER), "method", "amount"),
        )


def buyer_rows(start: UUID, end: UUID) -> Iterator[Any]:
    """Yield only the columns that say who placed each order, and what they have paid."""
    for orders, _own in _batches(_orders().values_list(*_OF_BUYER, named=True), start, end):
        yield from orders


def _orders() -> QuerySet[Any, Any]:
    waiting = {name: Case(When(condition, then=due)) for name, (condition, due) in QUEUES.items()}
    orders = Order.objects.annotate(
        state=STATE, lower_email=Lower("email"), net_paid=NET_PAID, **waiting
    )
    return orders.order_by("pk").values_list(*_OF_ORDER, named=True)


def _batches(orders: QuerySet[Any, Any], start: UUID, end: UUID) -> Iterator[tuple[list[Any], Q]]:
    """Yield each batch with the condition for the rows that belong to it."""
    rest = orders.filter(pk__gte=start, pk__lt=end)
    while batch := list(rest[:BATCH]):
        yield batch, Q(order_id__gte=batch[0].id, order_id__lte=batch[-1].id)
        if len(batch) < BATCH:
            return
        rest = orders.filter(pk__gt=batch[-1].id, pk__lt=end)


def _whole(orders: list[Any], own: Q) -> list[OrderRecord]:
    of_credit = (*_OF_CREDIT, "total", "taxable", "after_invoice", "created_at")
    return _joined(
        orders,
        _by_order(OrderLine.objects.filter(own), *_OF_LINE, "vat_reason", "addons"),
        _by_order(Credit.objects.filter(own), *of_credit),
        _by_order(Payment.objects.filter(own), *_OF_MONEY, "name", "name_en"),
        _by_order(Refund.objects.filter(own, state=Refund.State.DONE), *_OF_MONEY, "payment_id"),
    )


def _joined(orders: list[Any], *tables: dict[UUID, list[Any]]) -> list[OrderRecord]:
    """Each table's first column is unique in an order, so sorting gives one order everywhere."""
    return [
        OrderRecord(order, *(sorted(table.get(order.id, ())) for table in tables))
        for order in orders
    ]


def _by_order(rows: QuerySet[Any], *columns: str) -> dict[UUID, list[Any]]:
    found = defaultdict(list)
    for row in rows.order_by().values_list(*columns, "order_id", named=True):
        found[row.order_id].append(row)
    return found
