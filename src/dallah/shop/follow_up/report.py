"""What alerts and reminders recovered: orders by the same phone or email soon afterwards."""

from collections import defaultdict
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
_BATCH = 500


class _Placed(NamedTuple):
    id: UUID
    created_at: datetime
    value: int


@dataclass
class Recovered:
    sent: int = 0
    orders: int = 0
    value: int = 0


def recovered() -> dict[str, Recovered]:
    """Return the figures by kind. An order counts once, for the last message before it."""
    since = timezone.now() - PERIOD
    figures = {Kind.STOCK.value: Recovered(), Kind.CHECKOUT.value: Recovered()}
    sent = _sent(list(figures), since)
    orders = _orders_by_address(sent, since)
    newest_first = sent.order_by("-sent_at", "pk")
    reminders = [
        (kind, variant_id, _following(orders.get(email, []) + orders.get(phone, []), sent_at))
        for kind, variant_id, email, phone, sent_at in newest_first.values_list(
            "kind", "variant", "email", "phone", "sent_at"
        )
        if sent_at
    ]
    bought = _variants_in([each.id for _, variant, some in reminders if variant for each in some])
    counted = set()
    for kind, variant_id, following in reminders:
        row = figures[kind]
        row.sent += 1
        for order in following:
            if order.id not in counted and (not variant_id or (order.id, variant_id) in bought):
                counted.add(order.id)
                row.orders += 1
                row.value += order.value
                break
    return figures


def most_awaited() -> list[tuple[Variant, int]]:
    waiting = Reminder.objects.filter(kind=Kind.STOCK, state=Reminder.State.WAITING)
    counts = dict(waiting.values_list("variant").annotate(n=Count("pk")).order_by("-n")[:20])
    variants = Variant.objects.select_related("product").in_bulk(counts)
    return [(variants[pk], count) for pk, count in counts.items() if pk in variants]


def _sent(kinds: list[str], since: datetime) -> QuerySet[Reminder]:
    """Leave out the messages to phones that no provider took."""
    taken = (State.UNKNOWN, State.SENT, State.DELIVERED, State.READ)
    sent = Reminder.objects.filter(kind__in=kinds, state=Reminder.State.SENT, sent_at__gte=since)
    texts = Message.objects.filter(subject=OuterRef("token"), attempts__state__in=taken)
    return sent.filter(Q(by_phone=False) | Exists(texts))


def _orders_by_address(sent: QuerySet[Reminder], since: datetime) -> dict[str, list[_Placed]]:
    """Return the orders that count, the oldest first, by the reminders' emails and phones."""
    recent = Order.objects.filter(pk__gte=first_uuid7(since))
    standing = recent.exclude(status__in=(*CLOSED, Status.AWAITING_PAYMENT))
    # SQLite looks up an expression's index by the values of an expression, but not of a column.
    emails = sent.exclude(email="").values_list(Lower("email"))
    phones = sent.exclude(phone="").values("phone")
    orders = standing.annotate(address=Lower("email"), value=F("total") - F("credited"))
    # With OR, or sorted by id, the database would read every recent order instead of two indexes.
    by_email, by_phone = (
        orders.filter(theirs).values_list(*_Placed._fields, "address", "phone")
        for theirs in (Q(address__in=emails), Q(phone__in=phones))
    )
    found = defaultdict(list)
    for *columns, email, phone in sorted(by_email.union(by_phone)):
        for address in filter(None, (email, phone)):
            found[address].append(_Placed(*columns))
    return found


def _following(orders: list[_Placed], sent_at: datetime) -> list[_Placed]:
    return [each for each in orders if sent_at <= each.created_at <= sent_at + COUNTS_FOR]


def _variants_in(order_ids: list[UUID]) -> set[tuple[UUID, int]]:
    lines = OrderLine.objects.order_by().values_list("order_id", "variant_id")
    batches = (order_ids[at : at + _BATCH] for at in range(0, len(order_ids), _BATCH))
    return {line for batch in batches for line in lines.filter(order_id__in=batch)}
