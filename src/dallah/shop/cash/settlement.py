"""Previews a courier's sheet, and applies it with one transaction for each row."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from django.db import transaction

from dallah.infra.database.batches import leave_gap
from dallah.shop.cash.duplicate_cash import Overlap, Upload
from dallah.shop.cash.matching import match_orders
from dallah.shop.cash.planning import Plan, plan_for
from dallah.shop.cash.sheet_parsing import SheetRow
from dallah.shop.fulfilment.progress import deliver_order, ship_order
from dallah.shop.fulfilment.undo import refuse_at_door
from dallah.shop.orders.events import record
from dallah.shop.orders.models import COD, Order, OrderEvent
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.refusal import Refusal

FROM_SHEET = "courier-sheet"  # the `Payment.reference` of cash that a sheet recorded


class RowResult(NamedTuple):
    row: SheetRow  # with a `fault` if it is refused
    order: Order | None
    plan: Plan = Plan()


class Answer(NamedTuple):
    """Staff's decision on whether a row's amount is a new payment or one already recorded."""

    is_further: bool
    paid: int  # the order's, in the preview; once that has changed, the answer no longer applies


def preview(rows: Sequence[SheetRow], role: str) -> list[RowResult]:
    upload, results = Upload(matched := match_orders(rows)), []
    for row, order in matched:
        plan = Plan()
        if order and not row.fault:
            try:
                plan = _plan(row, order, upload.overlap(row, order), role)
            except Refusal as refusal:
                row = row._replace(fault=str(refusal))
        results.append(RowResult(row, order, plan))
    return results


def settle(
    rows: Sequence[SheetRow],
    *,
    role: str,
    actor: str,
    answers: Mapping[int, Answer] | None = None,
    start: int = 0,
    on_result: Callable[[RowResult], object] = lambda result: None,
) -> list[RowResult]:
    """Apply the rows from `start` on. Applying them again changes nothing.

    `answers` is keyed by row number. For a row that changes its order, `on_result` is called inside
    the row's last transaction.
    """
    upload, results = Upload(matched := match_orders(rows)), []
    if any(row.collected and row.sheet is None for row in rows):
        upload.save()

    def settle_row(row: SheetRow, order: Order) -> RowResult:
        apply = partial(_apply, row, order, upload, (answers or {}).get(row.row), role, actor)
        with transaction.atomic():
            result = RowResult(row, order, plan := apply())
            if not (plan.refuse and plan.ship):
                on_result(result)
                return result
        # Shipping took an invoice number, and no transaction may lock stock after doing that.
        with transaction.atomic():
            apply()
            on_result(result)
        return result

    for row, order in matched[start:]:
        started, result = time.perf_counter(), RowResult(row, order)
        if order and not row.fault:
            try:
                result = settle_row(row, order)
            except Refusal as refusal:
                result = RowResult(row._replace(fault=str(refusal)), order)
                on_result(result)
        else:
            on_result(result)
        leave_gap(time.perf_counter() - started)
        results.append(result)
    return results


def _apply(
    row: SheetRow, order: Order, upload: Upload, answer: Answer | None, role: str, actor: str
) -> Plan:
    order, sheet = lock_order(order.pk), upload.key_of(row)
    overlap = upload.overlap(row, order) if row.collected else Overlap()
    if answer and answer.paid == order.paid:
        overlap = overlap._replace(is_assumed=not answer.is_further)
    plan = _plan(row, order, overlap, role)
    if plan.ship:
        ship_order(order.pk, actor=actor, carrier=row.carrier, tracking_number=row.tracking)
    if plan.deliver:
        deliver_order(order.pk, actor=actor)
    if plan.refuse and not plan.ship:
        refuse_at_door(order.pk, actor=actor)
    if plan.cash:
        mark_paid(
            order.pk, actor=actor, amount=plan.cash, method=COD, reference=FROM_SHEET, sheet=sheet
        )
    if overlap.is_assumed and overlap.payments:
        order.payments.filter(id__in=[each.id for each in overlap.payments]).update(sheet=sheet)
    if plan.note_excess:
        record(lock_order(order.pk), OrderEvent.SURPLUS, actor, amount=plan.excess)
    return plan


def _plan(row: SheetRow, order: Order, overlap: Overlap, role: str) -> Plan:
    plan = plan_for(row, order, overlap, role)
    if plan.excess and not order.events.filter(kind=OrderEvent.SURPLUS, amount=plan.excess):
        return replace(plan, note_excess=True)
    return plan
