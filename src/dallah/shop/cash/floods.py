"""Finds and cancels floods: many unconfirmed orders from one network."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _
from django_tasks import task

from dallah.infra.database.batches import in_batches, leave_gap
from dallah.infra.outbox.models import Job
from dallah.shop.accounts import log
from dallah.shop.cash.unconfirmed import locked_among
from dallah.shop.checkout.holds import holding_orders
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.messaging.sending import withdraw_messages
from dallah.shop.orders.models import Order
from dallah.shop.orders.notifications import NEWS_JOBS
from dallah.shop.payments.start import has_money_at_gateway

SMALLEST_FLOOD = 5  # orders


class Flood(NamedTuple):
    orders: int
    newest_number: int


def largest_floods(most: int) -> list[Flood]:
    networks = _cancellable().values("network_hash").annotate(size=Count("*"), newest=Max("number"))
    large = networks.filter(size__gte=SMALLEST_FLOOD).order_by("-size", "-newest")
    return [Flood(each["size"], each["newest"]) for each in large[:most]]


def flood_around(numbers: Collection[int]) -> QuerySet[Order]:
    """The unconfirmed, unpaid orders from the same networks as the orders with these numbers."""
    named = Order.objects.filter(number__in=numbers, network_hash__isnull=False)
    return _cancellable().filter(network_hash__in=set(named.values_list("network_hash", flat=True)))


def cancel_flood(order_ids: Sequence[UUID], *, actor: str) -> int:
    """Cancel each order in its own transaction, and return how many were cancelled."""
    cancelled = []
    for order_id in order_ids:
        started = time.perf_counter()
        if cancel_flooded_order(order_id, actor):
            cancelled.append(order_id)
        leave_gap(time.perf_counter() - started)
    drop_unsent_messages(cancelled)
    return len(cancelled)


def cancel_flooded_order(order_id: UUID, actor: str) -> bool:
    """Cancel the order, unless it has meanwhile been paid or confirmed by staff.

    Nobody is mailed, since a flood's email addresses are invented or belong to strangers.
    """
    with translation.override("ar"):  # as every credit's reason is
        reason = _("One of many unconfirmed orders from the same network")
    with transaction.atomic():
        if not locked_among(_cancellable(), order_id):
            return False
        cancel_order(order_id, actor=actor, reason=reason, notify_buyer=False)
    return True


@task()
def cancel_rest_of_flood(order_ids: list[str], actor: str) -> None:
    """Only earlier releases enqueue this job, which an upgraded shop may still have waiting."""
    with log.acting_as(actor):
        cancel_flood([UUID(each) for each in order_ids], actor=actor)


def _cancellable() -> QuerySet[Order]:
    return holding_orders().filter(~has_money_at_gateway())


def drop_unsent_messages(order_ids: Sequence[UUID]) -> None:
    """Also for orders that a job has yet to cancel, since it queues behind their messages."""
    doomed = set(map(str, order_ids))
    in_batches(sorted(doomed), withdraw_messages)
    unsent = Job.objects.filter(
        task__in=NEWS_JOBS,
        state__in=(Job.State.WAITING, Job.State.RUNNING, Job.State.DEAD),
    )
    job_ids = [pk for pk, args in unsent.values_list("pk", "args") if args[0] in doomed]
    in_batches(job_ids, lambda some: Job.objects.filter(pk__in=some).delete())
