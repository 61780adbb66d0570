"""Asking a gateway how its page stands, and closing pages that should take no more money.

A redirect, a webhook and the poll all end in `check_attempt`, which believes only the gateway.
"""

import logging
from contextlib import suppress
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_tasks import task

from dallah.shop.orders.models import CLOSED, Order, Status
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.claim import claim, flag
from dallah.shop.payments.gateways.base import Declined, GatewayError
from dallah.shop.payments.models import Attempt
from dallah.shop.payments.options import connect

log = logging.getLogger(__name__)

FIRST_CHECK = timedelta(minutes=1)
# A bank can finish a payment after its page has closed, so the poll goes on for this long.
WATCH = timedelta(days=3)
POLL_AT_ONCE = 200


def due_by_card(order: Order) -> int:
    """Nothing once a courier is to collect it, or the buyer might pay twice."""
    with_courier = order.is_cod and order.status in (Status.SHIPPED, Status.DELIVERED)
    return 0 if with_courier or order.status in CLOSED else order.due


def retire_stale(order: Order) -> None:
    """Close a locked order's pages that ask for another amount than is now due."""
    retire(order.attempts.exclude(amount=due_by_card(order)))


def retire(attempts: QuerySet[Attempt]) -> None:
    """For a locked order. They are never shown again, and a job closes them at the gateway."""
    for attempt in attempts.filter(state=Attempt.State.OPEN):
        attempt.state, attempt.check_at = Attempt.State.CLOSING, timezone.now() + FIRST_CHECK
        attempt.save(update_fields=["state", "check_at"])
        check_payment.enqueue(str(attempt.order_id), str(attempt.id))


def check_attempt(order_id: UUID, attempt_id: UUID, *, in_request: bool = False) -> Attempt:
    """Safe to call at any time, from any number of places at once. Raises `GatewayError`."""
    attempt = Attempt.objects.get(order_id=order_id, id=attempt_id)
    gateway = connect(attempt.gateway, in_request=in_request)
    report = gateway.report(attempt.reference)
    if report.is_open and attempt.state == Attempt.State.CLOSING and not in_request:
        with suppress(Declined):  # it has just been paid, or has expired
            gateway.close_page(attempt.reference)
        report = gateway.report(attempt.reference)
    with transaction.atomic():
        order = lock_order(order_id)
        attempt.refresh_from_db()
        for charge in report.charges:
            claim(order, attempt, charge)
        if report.charges:
            attempt.state, attempt.check_at = Attempt.State.CHARGED, None
        elif not report.is_open and attempt.state != Attempt.State.CHARGED:
            attempt.state = Attempt.State.CLOSED
        attempt.save(update_fields=["state", "check_at"])
        retire_stale(order)
    return attempt


@task()
def poll_payments() -> None:
    now = timezone.now()
    for attempt in Attempt.objects.filter(check_at__lte=now).order_by("check_at")[:POLL_AT_ONCE]:
        with transaction.atomic():
            same = Attempt.objects.filter(pk=attempt.pk, check_at=attempt.check_at)
            if same.update(check_at=_next_check(attempt, now)):
                check_payment.enqueue(str(attempt.order_id), str(attempt.id))


@task(queue_name="webhooks")  # a gateway that hangs must not hold up the mail
def check_payment(order_id: str, attempt_id: str) -> None:
    """The next poll is its retry. If there is none, the merchant is asked to look."""
    try:
        check_attempt(UUID(order_id), UUID(attempt_id))
    except GatewayError as error:
        log.warning("A payment of order %s could not be checked: %s", order_id, error)
        with transaction.atomic():
            order = lock_order(UUID(order_id))
            unknown = order.attempts.filter(id=attempt_id, state__in=Attempt.LIVE, check_at=None)
            if unknown.update(state=Attempt.State.CLOSED):
                text = _("The gateway never said whether this order was paid. Check it there.")
                flag(order, lambda: str(text))


def _next_check(attempt: Attempt, now: datetime) -> datetime | None:
    """Often while the buyer is likely to be paying, and ever more seldom after."""
    if now > attempt.expires_at + WATCH:
        return None
    age = now - attempt.shown_at
    return now + max(FIRST_CHECK, age / 4 if attempt.state in Attempt.LIVE else age)
