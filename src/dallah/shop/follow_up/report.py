"""What alerts and reminders recovered: orders by the same phone or email soon afterwards."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Count, F
from django.utils import timezone

from dallah.shop.catalog.models import Variant
from dallah.shop.follow_up.rules import DAY, Kind, orders_by
from dallah.shop.messaging.models import Message, State
from dallah.shop.orders.models import CLOSED, OrderLine, Status
from dallah.shop.reminders.models import Reminder

PERIOD = 30 * DAY
COUNTS_FOR = 7 * DAY
_BATCH = 400


@dataclass
class Recovered:
    sent: int = 0
    orders: int = 0
    value: int = 0


class _Order(NamedTuple):
    pk: UUID
    created_at: datetime
    value: int
    variant_ids: set[int]


def recovered() -> dict[str, Recovered]:
    """Return the figures by kind. An order counts once, for the last message before it."""
    since = timezone.now() - PERIOD
    figures = {Kind.STOCK.value: Recovered(), Kind.CHECKOUT.value: Recovered()}
    reminders = _sent(list(figures), since)
    addresses = {address for each in reminders for address in (each.email, each.phone)} - {""}
    orders = _orders_by_address(sorted(addresses), since)
    counted = set()
    for reminder in reminders:
        row = figures[reminder.kind]
        row.sent += 1
        theirs = (*orders[reminder.email], *orders[reminder.phone])
        order = next((o for o in theirs if o.pk not in counted and _follows(o, reminder)), None)
        if order:
            counted.add(order.pk)
            row.orders += 1
            row.value += order.value
    return figures


def most_awaited() -> list[tuple[Variant, int]]:
    waiting = Reminder.objects.filter(kind=Kind.STOCK, state=Reminder.State.WAITING)
    counts = dict(waiting.values_list("variant").annotate(n=Count("pk")).order_by("-n")[:20])
    variants = Variant.objects.select_related("product").in_bulk(counts)
    return [(variants[pk], count) for pk, count in counts.items() if pk in variants]


def _sent(kinds: list[str], since: datetime) -> list[Any]:
    """Return the newest first, without those that no provider took."""
    taken = (State.UNKNOWN, State.SENT, State.DELIVERED, State.READ)
    texts = Message.objects.filter(kind__in=kinds, created_at__gte=since, attempts__state__in=taken)
    texted = set(texts.values_list("subject", flat=True))
    sent = Reminder.objects.filter(kind__in=kinds, state=Reminder.State.SENT, sent_at__gte=since)
    columns = ("kind", "email", "phone", "by_phone", "token", "variant_id", "sent_at")
    rows = sent.order_by("-sent_at").values_list(*columns, named=True)
    return [each for each in rows if not each.by_phone or each.token in texted]


def _orders_by_address(addresses: list[str], since: datetime) -> dict[str, list[_Order]]:
    found = defaultdict(list)
    for start in range(0, len(addresses), _BATCH):
        orders = orders_by(addresses[start : start + _BATCH], since).order_by("pk")
        standing = orders.exclude(status__in=(*CLOSED, Status.AWAITING_PAYMENT))
        value = F("total") - F("credited")
        rows = list(standing.values_list("phone", "email", "pk", "created_at", value))
        lines = OrderLine.objects.filter(order_id__in=[row[2] for row in rows]).order_by()
        bought = defaultdict(set)
        for pk, variant_id in lines.values_list("order_id", "variant_id"):
            bought[pk].add(variant_id)
        for phone, email, pk, created_at, amount in rows:
            for address in filter(None, (phone, email.lower())):
                found[address].append(_Order(pk, created_at, amount, bought[pk]))
    return found


def _follows(order: _Order, reminder: Any) -> bool:
    is_soon_after = reminder.sent_at <= order.created_at <= reminder.sent_at + COUNTS_FOR
    return is_soon_after and reminder.variant_id in (None, *order.variant_ids)
