"""Recording an event, in the transaction that makes it true."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from dallah.infra.uuid7 import uuid7
from dallah.shop.webhooks.events import EVENTS
from dallah.shop.webhooks.jobs import deliver_webhook
from dallah.shop.webhooks.models import Delivery, Endpoint


def emit(event_type: str, make_data: Callable[[], dict[str, Any]]) -> None:
    """`make_data` runs only if someone listens. What it returns has an `id`."""
    if event_type not in EVENTS:
        raise ValueError(f"{event_type} is not listed in webhooks.events.")
    endpoints = [
        each for each in Endpoint.objects.filter(enabled=True) if event_type in each.events
    ]
    if endpoints:
        send_to(endpoints, event_type, make_data())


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
        deliver_webhook.enqueue(str(delivery.pk))
