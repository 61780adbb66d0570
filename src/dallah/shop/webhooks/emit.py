"""Records an event for webhooks and the broker, in the transaction that caused it."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from dallah.infra.settings import settings
from dallah.infra.uuid7 import uuid7
from dallah.shop.webhooks.events import EVENTS
from dallah.shop.webhooks.jobs import deliver_webhook
from dallah.shop.webhooks.models import Delivery, Endpoint
from dallah.shop.webhooks.queries import enabled_endpoints


def emit(
    event_type: str, make_data: Callable[[], dict[str, Any]], *, has_webhooks: bool = True
) -> None:
    """Emit one event.

    `make_data` is called only if there is a subscriber, and must give an `id`. A caller who
    knows that no endpoint is enabled saves a query by passing `has_webhooks=False`.
    """
    emit_each(event_type, lambda: [make_data()], has_webhooks=has_webhooks)


def emit_each(
    event_type: str, make_all: Callable[[], Iterable[dict[str, Any]]], *, has_webhooks: bool = True
) -> None:
    """Emit many events of one type, looking up the subscribers only once."""
    if event_type not in EVENTS:
        raise ValueError(f"{event_type} is not listed in webhooks.events.")
    endpoints = enabled_endpoints() if has_webhooks else []
    listening = [each for each in endpoints if event_type in each.events]
    has_broker = bool(settings().events_url)
    all_data = list(make_all()) if listening or has_broker else []
    for data in all_data if listening else ():
        send_to(listening, event_type, data)
    if has_broker:
        from dallah.infra.events.storing import store_events

        store_events(event_type, all_data)


def send_to(endpoints: Sequence[Endpoint], event_type: str, data: dict[str, Any]) -> None:
    now = timezone.now()
    event = {"type": event_type, "timestamp": now, "data": data}
    body = json.dumps(event, cls=DjangoJSONEncoder, ensure_ascii=False, separators=(",", ":"))
    for endpoint in endpoints:
        delivery = Delivery.objects.create(
            id=uuid7(now),
            endpoint=endpoint,
            event_type=event_type,
            subject=str(data["id"]),
            body=body,
            created_at=now,
        )
        deliver_webhook.enqueue(str(delivery.pk), 0)
