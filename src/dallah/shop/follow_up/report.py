"""What alerts and reminders recovered: orders by the same phone or email soon afterwards."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Lower
from django.utils import timezone

from dallah.infra.uuid7 import first_uuid7
from dallah.shop.catalog.models import Variant
from dallah.shop.follow_up.rules import DAY, Kind
from dallah.shop.messaging.models import Message, State
from dallah.shop.orders.models import CLOSED, Order, OrderLine, Status
from dallah.shop.reminders.models import Reminder

PERIOD = 30 * DAY
COUNTS_FOR = 7 * DAY
_KINDS = (Kind.STOCK.value, Kind.CHECKOUT.value)
_BATCH = 500


class _Sent(NamedTuple):
    kind: str
    variant_id: int | None
    email: str
    phone: str
    sent_at: datetime


class _Placed(NamedTuple):
    id: UUID
    created_at: datetime
    value: int


@dataclass
class Recovered:
    sent: int = 0
    orders: int = 0
    value: int = 0


def recovered(on_reminders: Callable[[int], None] = lambda _count: None) -> dict[str, Recovered]:
    """Return the figures by kind. An order counts once, for the last message before it.

    `on_reminders` is told the size of each batch of the `sent_reminders`.
    """
    figures = {kind: Recovered() for kind in _KINDS}
    newest_first = list(
        map(_Sent._make, sent_reminders().order_by("-sent_at", "pk").values_list(*_Sent._fields))
    )
    counted = set()
    for start in range(0, len(newest_first), _BATCH):
        batch = newest_first[start : start + _BATCH]
        for reminder, orders in _with_orders(batch):
            row = figures[reminder.kind]
            row.sent += 1
            if order := next((each for each in orders if each.id not in counted), None):
                counted.add(order.id)
                row.orders += 1
                row.value += order.value
        on_reminders(len(batch))
    return figures


def sent_reminders() -> QuerySet[Reminder]:
    """Return those that the report covers. It leaves out messages that no provider took."""
    taken = (State.UNKNOWN, State.SENT, State.DELIVERED, State.READ)
    texts = Message.objects.filter(subject=OuterRef("token"), attempts__state__in=taken)
    return recent_reminders().filter(Q(by_phone=False) | Exists(texts))


def recent_reminders() -> QuerySet[Reminder]:
    """Return those that the report has to look at. An index alone can count them."""
    since = timezone.now() - PERIOD
    return Reminder.objects.filter(kind__in=_KINDS, state=Reminder.State.SENT, sent_at__gte=since)


def most_awaited() -> list[tuple[Variant, int]]:
    waiting = Reminder.objects.filter(kind=Kind.STOCK, state=Reminder.State.WAITING)
    counts = dict(waiting.values_list("variant").annotate(n=Count("pk")).order_by("-n")[:20])
    variants = Variant.objects.select_related("product").in_bulk(counts)
    return [(variants[pk], count) for pk, count in counts.items() if pk in variants]


def _with_orders(reminders: list[_Sent]) -> list[tuple[_Sent, list[_Placed]]]:
    """Pair each reminder with the orders that it may have brought."""
    orders = _orders_by_address(reminders)
    following = [
        (each, _following(orders.get(each.email, []) + orders.get(each.phone, []), each.sent_at))
        for each in reminders
    ]
    ids = {order.id for each, some in following if each.variant_id for order in some}
    lines = OrderLine.objects.filter(order_id__in=ids).order_by()
    bought = set(lines.values_list("order_id", "variant_id"))
    return [
        (each, [e for e in some if not each.variant_id or (e.id, each.variant_id) in bought])
        for each, some in following
    ]


def _orders_by_address(reminders: list[_Sent]) -> dict[str, list[_Placed]]:
    """Return the orders that count, the oldest first, by the reminders' emails and phones."""
    recent = Order.objects.filter(pk__gte=first_uuid7(timezone.now() - PERIOD))
    standing = recent.exclude(status__in=(*CLOSED, Status.AWAITING_PAYMENT))
    emails = {each.email for each in reminders} - {""}
    phones = {each.phone for each in reminders} - {""}
    orders = standing.annotate(address=Lower("email"), value=F("total") - F("credited"))
    # With OR, or sorted by id, the database would read every recent order instead of two indexes.
    by_email, by_phone = (
        orders.filter(theirs).values_list(*_Placed._fields, "address", "phone")
        for theirs in (Q(address__in=emails), Q(phone__in=phones))
    )
    found = defaultdict(list)
    for *columns, email, phone in sorted({*by_email, *by_phone}):
        for address in filter(None, (email, phone)):
            found[address].append(_Placed(*columns))
    return found


def _following(orders: list[_Placed], sent_at: datetime) -> list[_Placed]:
    return [each for each in orders if sent_at <= each.created_at <= sent_at + COUNTS_FOR]
