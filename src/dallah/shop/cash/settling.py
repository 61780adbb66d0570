"""Previewing a courier's sheet, and carrying it out with a transaction for each row."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from dallah.infra.database.batches import leave_gap
from dallah.shop.cash.matching import matched
from dallah.shop.cash.planning import Plan, plan_for
from dallah.shop.cash.reading import Report
from dallah.shop.fulfilment.progress import deliver_order, ship_order
from dallah.shop.fulfilment.undo import refuse_at_door
from dallah.shop.orders.events import record
from dallah.shop.orders.models import COD, Order, OrderEvent, Status
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.payments.models import Payment
from dallah.shop.refusal import Refusal

FROM_SHEET = "courier-sheet"  # the `Payment.reference` of cash that a sheet recorded


class Result(NamedTuple):
    report: Report  # with a `fault` if the row is refused
    order: Order | None
    plan: Plan = Plan()


def preview(reports: Sequence[Report], role: str) -> list[Result]:
    rows = list(matched(reports))
    remitted = _remitted([order.pk for _report, order in rows if order])
    results = []
    for report, order in rows:
        plan = Plan()
        if order and not report.fault:
            try:
                plan = plan_for(report, order, remitted[order.pk], role)
            except Refusal as refusal:
                report = report._replace(fault=str(refusal))
        results.append(Result(report, order, plan))
    noted = _noted([each.order.pk for each in results if each.order and each.plan.excess])
    return [
        each._replace(plan=_with_note(each.plan, noted[each.order.pk])) if each.order else each
        for each in results
    ]


def settle(reports: Sequence[Report], *, role: str, actor: str) -> list[Result]:
    """Doing the same rows again changes nothing."""
    results = []
    for report, order in list(matched(reports)):
        plan = Plan()
        if order and not report.fault:
            started = time.perf_counter()
            try:
                plan = _settle_row(report, order.pk, role, actor)
            except Refusal as refusal:
                report = report._replace(fault=str(refusal))
            leave_gap(time.perf_counter() - started)
        results.append(Result(report, order, plan))
    return results


def _settle_row(report: Report, order_id: UUID, role: str, actor: str) -> Plan:
    with transaction.atomic():
        order = lock_order(order_id)
        plan = plan_for(report, order, _remitted([order_id])[order_id], role)
        if plan.excess:
            plan = _with_note(plan, _noted([order_id])[order_id])
        if plan.ship:
            ship_order(
                order_id, actor=actor, carrier=report.carrier, tracking_number=report.tracking
            )
        if plan.deliver:
            deliver_order(order_id, actor=actor)
        if plan.refuse and not plan.ship:
            refuse_at_door(order_id, actor=actor)
        if plan.cash:
            mark_paid(order_id, actor=actor, amount=plan.cash, reference=FROM_SHEET)
        if plan.note_excess:
            record(lock_order(order_id), OrderEvent.SURPLUS, actor, amount=plan.excess)
    if plan.refuse and plan.ship:
        # Shipping took an invoice number, and no transaction may lock stock after doing that.
        _settle_row(report, order_id, role, actor)
    return plan


def _with_note(plan: Plan, noted: set[int | None]) -> Plan:
    return replace(plan, note_excess=bool(plan.excess) and plan.excess not in noted)


def _noted(order_ids: Sequence[UUID]) -> defaultdict[UUID, set[int | None]]:
    """The surpluses that each order's timeline has."""
    events = OrderEvent.objects.filter(order_id__in=order_ids, kind=OrderEvent.SURPLUS)
    amounts: defaultdict[UUID, set[int | None]] = defaultdict(set)
    for order_id, amount in events.values_list("order_id", "amount"):
        amounts[order_id].add(amount)
    return amounts


def _remitted(order_ids: Sequence[UUID]) -> defaultdict[UUID, list[int]]:
    """From sheets or the order's page. Cash from before the hand-over is a deposit."""
    handed_over = OrderEvent.objects.filter(
        order_id=OuterRef("order_id"),
        kind__in=(Status.SHIPPED, Status.DELIVERED),
        created_at__lte=OuterRef("created_at"),
    )
    from_courier = Q(reference=FROM_SHEET) | Q(Exists(handed_over), method=COD)
    payments = Payment.objects.filter(from_courier, order_id__in=order_ids)
    amounts: defaultdict[UUID, list[int]] = defaultdict(list)
    for order_id, amount in payments.order_by("created_at").values_list("order_id", "amount"):
        amounts[order_id].append(amount)
    return amounts
