"""Saves a batch of planned changes, inside the caller's short transaction."""

from collections import Counter
from collections.abc import Callable, Sequence

from django.utils.translation import gettext as _

from dallah.infra.database.background_writes import writing_in_background
from dallah.shop.catalog.editing import editing_catalog, write_products
from dallah.shop.catalog.models import StockMove
from dallah.shop.import_export.categories import CategoryResolver
from dallah.shop.import_export.change_log import describe, write_entries
from dallah.shop.import_export.galleries import attach_pictures
from dallah.shop.import_export.imported_stock import remember
from dallah.shop.import_export.matching import Candidates
from dallah.shop.import_export.planning import Change, ImportContext, Plan
from dallah.shop.import_export.records import ProductRecord
from dallah.shop.import_export.three_way import remember_bases
from dallah.shop.refusal import BadInput, Conflict

Refuse = Callable[[ProductRecord, BadInput], None]


def apply(
    planned: Sequence[Change], run: ImportContext, currency: str, actor: str, refuse: Refuse
) -> tuple[int, int]:
    """Save the batch, and return how many records created a product and how many updated one."""
    # Under a savepoint, SQLite would keep a second copy of every page that it changes.
    with editing_catalog(savepoint=False) as store, writing_in_background():
        if store.currency != currency:
            raise Conflict(_("The shop's currency changed during the import. Import again."))
        changes = _still_true(planned, run, refuse)
        saved = [change for change in changes if change.saves]
        created = sum(not change.edit.product.id for change in saved)
        entries = [describe(each, each.stored, currency) for each in saved if each.stored]
        _file(saved, run)
        attach_pictures([(change.edit, change.hanging) for change in saved if change.hanging])
        if saved:
            edits = [change.edit for change in saved]
            write_products(edits, actor, StockMove.Reason.IMPORT, run.slug_numbers)
        remember((change.edit, change.figures) for change in changes if change.figures)
        remember_bases(change.bases for change in changes)
        write_entries(entries)
    if run.previewed:
        for change in saved:
            run.previewed.note_written(change.edit.product.id)
    return created, sum(change.saves for change in saved) - created


def _still_true(planned: Sequence[Change], run: ImportContext, refuse: Refuse) -> list[Change]:
    """Replan any product that was created, edited or deleted since the batch was planned."""
    now = Candidates([record for change in planned for record in change.records], run.claims)
    if now.is_empty and not any(change.basis for change in planned):
        return list(planned)
    times = Counter(change.edit.product.id for change in planned if change.edit.product.id)
    sound, again = [], []
    for change in planned:
        basis = set().union(*map(now.of, change.records))
        if basis == change.basis and times[change.edit.product.id] <= 1:
            sound.append(change)
        else:
            again += change.records
    if not again:
        return sound
    plan = Plan(again, run)
    for record in again:
        try:
            run.late_clashes += plan.add(record).clashes
        except BadInput as refusal:
            refuse(record, refusal)
    return [*sound, *plan.changes.values()]


def _file(changes: Sequence[Change], run: ImportContext) -> None:
    if paths := [path for change in changes for path in change.paths or ()]:
        if not run.filing.still_has(paths):
            run.filing = CategoryResolver()
        run.filing.make(paths, run.english_categories)
    for change in changes:
        if change.paths is not None:
            change.edit.category_ids = [run.filing.find(path) or 0 for path in change.paths]
