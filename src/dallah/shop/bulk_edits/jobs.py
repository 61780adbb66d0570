from datetime import timedelta

from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import delete_in_batches
from dallah.shop.bulk_edits.applying import apply_bulk_edit
from dallah.shop.bulk_edits.models import BulkEdit, BulkItem
from dallah.shop.bulk_edits.previewing import fill_preview

KEEP_FOR = timedelta(days=7)


@task()
def prepare_bulk_edit(edit_id: int, product_ids: list[int], currency: str) -> None:
    if edit := BulkEdit.objects.filter(pk=edit_id).first():
        fill_preview(edit, product_ids, currency)


@task(queue_name="long")
def run_bulk_edit(edit_id: int) -> None:
    apply_bulk_edit(edit_id)


@task()
def prune_bulk_edits() -> None:
    """Each preview enqueues this for when it will have expired."""
    old = BulkEdit.objects.filter(created_at__lte=timezone.now() - KEEP_FOR)
    over = old.exclude(state=BulkEdit.State.RUNNING)
    delete_in_batches(BulkItem.objects.filter(edit__in=over))
    delete_in_batches(over)
