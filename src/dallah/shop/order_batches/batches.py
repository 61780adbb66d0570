"""The use cases of a batch of orders: start it and stop it."""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone, translation

from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action as Logged
from dallah.shop.accounts.models import User
from dallah.shop.order_batches.jobs import KEEP_FOR, prune_order_batches, run_order_batch
from dallah.shop.order_batches.models import Action, OrderBatch

MOST_IN_A_REQUEST = 5  # orders that change


def start_batch(action: str, items: Sequence[object], user: User, **options: object) -> OrderBatch:
    with transaction.atomic():
        batch = OrderBatch.objects.create(
            action=action,
            actor=user.email,
            role=user.role,
            language=translation.get_language() or "ar",
            total=len(items),
            items=items,
            options=options,
        )
        if action != Action.CHECK_SHEET:
            log.record(Logged.BULK_CONFIRMED, batch)
        run_order_batch.enqueue(batch.pk)
        prune_order_batches.using(run_after=timezone.now() + KEEP_FOR).enqueue()
    return batch


def stop_batch(batch: OrderBatch) -> None:
    """Stop after the order that is being changed. What has been changed stays changed."""
    with transaction.atomic():
        running = OrderBatch.objects.filter(pk=batch.pk, state=OrderBatch.State.RUNNING)
        if running.update(state=OrderBatch.State.STOPPED):
            log.record(Logged.BULK_STOPPED, batch)
