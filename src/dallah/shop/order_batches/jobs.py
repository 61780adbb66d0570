from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from uuid import UUID

from django.db import IntegrityError, transaction
from django.utils import timezone, translation
from django_tasks import task

from dallah.infra.database.batches import delete_in_batches
from dallah.infra.database.rows import new_row, values_among
from dallah.infra.database.writes import insert
from dallah.shop.accounts import log
from dallah.shop.cash.settlement import Answer, RowResult, preview, settle
from dallah.shop.cash.sheet_parsing import SheetRow
from dallah.shop.order_batches.actions import apply_action
from dallah.shop.order_batches.models import Action, ItemResult, OrderBatch

KEEP_FOR = timedelta(days=7)

State = OrderBatch.State


class _Interrupted(Exception):
    """The batch has been stopped, or another worker is ahead. It rolls back the current item."""


@task()
def run_order_batch(batch_id: int) -> None:
    """Carry on after the last item that has a result. Any number of runs may do so at once."""
    running = OrderBatch.objects.filter(pk=batch_id, state=State.RUNNING)
    if not (batch := running.first()):
        return
    with translation.override(batch.language), log.acting_as(batch.actor), suppress(_Interrupted):
        _Run(batch).finish()
        running.update(state=State.DONE)


@task()
def prune_order_batches() -> None:
    """Each batch enqueues this for when it will have expired."""
    old = OrderBatch.objects.filter(created_at__lte=timezone.now() - KEEP_FOR)
    old.filter(state=State.RUNNING).update(state=State.STOPPED)
    delete_in_batches(ItemResult.objects.filter(batch__in=old))
    delete_in_batches(old)


class _Run:
    def __init__(self, batch: OrderBatch) -> None:
        self._batch, self._done = batch, batch.results.count()

    def finish(self) -> None:
        batch, who = self._batch, {"actor": self._batch.actor, "role": self._batch.role}
        if batch.action == Action.CHECK_SHEET:
            results = preview([SheetRow(*row) for row in batch.items], batch.role)
            with transaction.atomic():
                self._save([_result_of(each) for each in results[self._done :]])
        elif batch.action == Action.RECORD_SHEET:
            settle(
                [SheetRow(*row) for row in batch.items],
                answers={row: Answer(*answer) for row, answer in batch.options["answers"]},
                start=self._done,
                on_result=lambda result: self._save([_result_of(result)]),
                **who,
            )
        else:
            apply_action(batch.action, batch.items[self._done :], on_result=self._note, **who)

    def _note(self, order_id: UUID, fault: str) -> None:
        self._save([new_row(ItemResult, order_id=order_id, fault=fault)])

    def _save(self, results: list[ItemResult]) -> None:
        if values_among(OrderBatch, "id", [self._batch.pk], "state") != [(State.RUNNING,)]:
            raise _Interrupted
        for position, result in enumerate(results, self._done):
            result.batch_id, result.position = self._batch.pk, position
        try:
            insert(results)
        except IntegrityError:
            raise _Interrupted from None
        self._done += len(results)


def _result_of(result: RowResult) -> ItemResult:
    row, order, plan = result
    about = {"order_id": order.pk, "paid": order.paid} if order else {}
    return new_row(ItemResult, fault=row.fault, plan=asdict(plan), **about)
