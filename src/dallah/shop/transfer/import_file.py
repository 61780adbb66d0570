"""Importing a product file, beside a running shop."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils.translation import gettext as _

from dallah.infra.database.batches import in_batches
from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.edits import Count
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.store.models import current_store
from dallah.shop.transfer.applying import Batch
from dallah.shop.transfer.filing import Filing, Path, check_category_count
from dallah.shop.transfer.matching import INVENTED_SKU, Claims
from dallah.shop.transfer.reading import read_products
from dallah.shop.transfer.records import BadRow, Note, ProductRecord

_REHEARSED_AT_ONCE = 100


@dataclass
class Report:
    """`products` and `variants` count what the file has that is accepted, changed or not."""

    products: int = 0
    variants: int = 0
    unchanged: int = 0
    skipped: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)


class _Change(NamedTuple):
    record: ProductRecord
    cost: int


def import_file(
    content: bytes,
    *,
    actor: str,
    dry_run: bool = False,
    pictures: bool = True,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Report:
    """Raises `BadInput`, with nothing written, if the file as a whole is refused.

    Every record is first tried without a lock, which is all that a dry run does. `progress`
    hears how many products are written, and of how many.
    """
    currency = current_store().currency
    reading = read_products(content, currency)
    check_category_count(record.category for record in reading.records)
    if not pictures:
        _drop_pictures(reading.records)
    report = Report(skipped=reading.skipped, warnings=reading.warnings)
    claims = Claims(reading.records)
    changes = _rehearse(reading.records, claims, report)
    if not dry_run:
        _make_categories([change.record.category for change in changes])
        # SKUs like the shop's own go in first, before it can invent the same for another row.
        changes.sort(key=lambda change: not any(map(INVENTED_SKU.fullmatch, change.record.skus)))
        done = 0

        def write(batch: Sequence[_Change]) -> None:
            nonlocal done
            _write([change.record for change in batch], claims, report, currency, actor)
            done += len(batch)
            progress(done, len(changes))

        # A full collection would walk every record, which takes longer than a batch may.
        gc.freeze()
        try:
            in_batches(changes, write, weigh=lambda change: change.cost)
        finally:
            gc.unfreeze()
    report.skipped.sort()
    report.warnings.sort()
    return report


def _drop_pictures(records: list[ProductRecord]) -> None:
    for record in records:
        record.pictures = {}
        for variant in record.variants:
            variant.picture_url = ""


def _rehearse(records: list[ProductRecord], claims: Claims, report: Report) -> list[_Change]:
    changes = []
    shared_counts: dict[int, Count] = {}
    for start in range(0, len(records), _REHEARSED_AT_ONCE):
        some = records[start : start + _REHEARSED_AT_ONCE]
        batch = Batch(some, claims)
        for record in some:
            warnings = record.warnings[:]
            try:
                cost = batch.rehearse(record, warnings, shared_counts)
            except BadInput as refusal:
                report.skipped.append(_note(record, refusal))
                continue
            _count(record, report, +1)
            report.warnings += warnings
            if cost:
                changes.append(_Change(record, cost))
            else:
                report.unchanged += 1
    return changes


def _make_categories(paths: list[Path]) -> None:
    def make(some: Sequence[Path]) -> None:
        with editing_catalog():
            filing = Filing()
            for path in some:
                filing.find_or_make(path)

    # Lone names come last, since they may mean a category that a longer path makes.
    wanted = sorted(dict.fromkeys(filter(None, paths)), key=lambda path: len(path) == 1)
    known = Filing()
    in_batches([path for path in wanted if known.find(path) is None], make, weigh=len)


def _write(
    records: list[ProductRecord], claims: Claims, report: Report, currency: str, actor: str
) -> None:
    with editing_catalog() as store:
        if store.currency != currency:
            raise Conflict(_("The shop's currency changed during the import. Import again."))
        batch = Batch(records, claims)
        for record in records:
            try:
                batch.stage(record)
            except BadInput as refusal:  # someone has edited the catalog since the rehearsal
                report.skipped.append(_note(record, refusal))
                _count(record, report, -1)
        batch.save(actor)


def _count(record: ProductRecord, report: Report, sign: int) -> None:
    report.products += sign
    report.variants += sign * max(len(record.variants), 1)


def _note(record: ProductRecord, refusal: BadInput) -> Note:
    return Note(refusal.row if isinstance(refusal, BadRow) else record.row, str(refusal))
