"""Notes what each selected product is like, in transactions that leave room for orders."""

from collections.abc import Sequence

from dallah.infra.database.batches import Pace
from dallah.infra.database.rows import new_row
from dallah.infra.database.writes import insert
from dallah.shop.bulk_edits.models import BulkEdit, BulkItem
from dallah.shop.bulk_edits.planning import plan_products


def fill_preview(edit: BulkEdit, product_ids: Sequence[int], currency: str) -> None:
    """Go on from `edit.prepared`. It stops if the edit is stopped, or if another run is ahead."""
    preparing = BulkEdit.objects.filter(pk=edit.pk, state=BulkEdit.State.PREPARING)
    pace, done = Pace(smallest=100, largest=2000, length=0.6), edit.prepared
    while some := product_ids[done : done + max(100, pace.size)]:
        items = [
            new_row(
                BulkItem,
                edit_id=edit.pk,
                product_id=pk,
                digest=plan.digest,
                variants=len(plan.old.prices),
                outcome=plan.outcome.value,
            )
            for pk, plan in plan_products(edit, some, currency).items()
        ]
        with pace.transaction(len(some)):
            if not preparing.filter(prepared=done).update(prepared=done + len(some)):
                return
            insert(items)
        done += len(some)
    preparing.update(state=BulkEdit.State.PREVIEW)
