"""The use cases of a bulk edit: preview it, confirm it and stop it."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.bulk_edits.applying import apply_bulk_edit
from dallah.shop.bulk_edits.jobs import KEEP_FOR, prepare_bulk_edit, prune_bulk_edits, run_bulk_edit
from dallah.shop.bulk_edits.models import BulkEdit, BulkItem
from dallah.shop.bulk_edits.planning import Outcome
from dallah.shop.bulk_edits.previewing import fill_preview
from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.models import Category
from dallah.shop.money import WHOLE
from dallah.shop.refusal import BadInput

MOST_IN_A_REQUEST = 100  # variants
MOST_PREVIEWED_IN_A_REQUEST = 500  # products
# Long enough that the request has usually done the work, and the job finds nothing left.
SAFETY_NET_AFTER = timedelta(seconds=30)

State = BulkEdit.State


def preview_bulk_edit(edit: BulkEdit, product_ids: Sequence[int], currency: str) -> None:
    """Save `edit` with its products, and note what each is like now. No product changes.

    With many products, `edit` is left as preparing, for a job.
    """
    if not product_ids:
        raise BadInput(_("No product is selected. Go back to the list, and tick some."))
    edit.selected, is_small = len(product_ids), len(product_ids) <= MOST_PREVIEWED_IN_A_REQUEST
    with transaction.atomic():
        begin_bulk_edit(edit)
        log.record(Action.BULK_PREVIEWED, edit, count=len(product_ids))
        if not is_small:
            prepare_bulk_edit.enqueue(edit.pk, list(product_ids), currency)
    if is_small:
        fill_preview(edit, product_ids, currency)


def begin_bulk_edit(edit: BulkEdit) -> None:
    """Save `edit` without its products. Enqueue in the same transaction a job that finds them."""
    if edit.changes_prices and not 0 < edit.rate < WHOLE:
        raise BadInput(_("Write a percentage above 0 and below 100."), field="rate")
    if edit.changes_categories and not Category.objects.filter(pk=edit.category_id or 0).exists():
        raise BadInput(_("Choose from the list."), field="category")
    edit.save()
    prune_bulk_edits.using(run_after=timezone.now() + KEEP_FOR).enqueue()


def set_bulk_selection(edit_id: int, product_ids: Sequence[int], currency: str) -> None:
    """Give a begun edit its products, and have them previewed. Only the first call counts."""
    waiting = BulkEdit.objects.filter(pk=edit_id, state=State.PREPARING, selected=0)
    state = State.PREPARING if product_ids else State.PREVIEW
    with transaction.atomic():
        if waiting.update(selected=len(product_ids), state=state):
            edit = BulkEdit.objects.get(pk=edit_id)
            log.record(Action.BULK_PREVIEWED, edit, actor=edit.actor, count=len(product_ids))
            prepare_bulk_edit.enqueue(edit_id, list(product_ids), currency)


def confirm_bulk_edit(edit_id: int, *, actor: str) -> None:
    """Start a previewed edit, and finish it if it is small. Confirming it again does nothing."""
    waiting = BulkItem.objects.filter(edit_id=edit_id, outcome=Outcome.WAITING)
    first = waiting[: MOST_IN_A_REQUEST + 1]
    is_small = (first.aggregate(total=Sum("variants"))["total"] or 0) <= MOST_IN_A_REQUEST
    with transaction.atomic():
        previewed = BulkEdit.objects.filter(pk=edit_id, state=State.PREVIEW)
        if not previewed.update(state=State.RUNNING, actor=actor):
            return
        log.record(Action.BULK_CONFIRMED, BulkEdit.objects.get(pk=edit_id))
        delay = SAFETY_NET_AFTER if is_small else timedelta()
        run_bulk_edit.using(run_after=timezone.now() + delay).enqueue(edit_id)
    if is_small:
        apply_bulk_edit(edit_id)


def stop_bulk_edit(edit_id: int) -> None:
    """Stop after the batch that is being written. What has been changed stays changed."""
    with editing_catalog():
        busy = BulkEdit.objects.filter(pk=edit_id, state__in=BulkEdit.BUSY)
        if busy.update(state=State.STOPPED):
            log.record(Action.BULK_STOPPED, BulkEdit.objects.get(pk=edit_id))


def count_outcomes(edit: BulkEdit) -> dict[str, int]:
    """Return how many products have each outcome, in the order of `Outcome`."""
    counts = dict(edit.items.values_list("outcome").annotate(count=Count("*")).order_by())
    return {each: counts[each] for each in Outcome.values if each in counts}
