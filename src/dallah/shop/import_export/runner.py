"""Runs an import in batches, alternating between planning and writing.

Planning holds no lock, so it is also the gap in which orders can write to the database.
"""

from collections import deque
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.batches import Pace
from dallah.infra.database.bulk import bulk_writing, insist_on_indexes
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.import_export.applying import apply
from dallah.shop.import_export.categories import CategoryResolver
from dallah.shop.import_export.matching import Claims
from dallah.shop.import_export.parsing import ParsedFile
from dallah.shop.import_export.planning import Change, ImportContext, Plan, PlannedRecord
from dallah.shop.import_export.preview import sample_of
from dallah.shop.import_export.records import BadRow, Note, Path, ProductRecord
from dallah.shop.import_export.report import MOST_SAMPLES, ImportReport
from dallah.shop.import_export.since_preview import Previewed
from dallah.shop.import_export.three_way import MergeRules
from dallah.shop.refusal import BadInput
from dallah.shop.transfer.models import IssuedExport

_LIGHTEST_BATCH, _HEAVIEST_BATCH = 75, 3000
_MOST_WAITING = 1500  # records; so that a few changes among many do not wait for the end


class Progress(NamedTuple):
    done: int = 0  # records
    total: int = 0
    created: int = 0
    updated: int = 0


class Runner:
    def __init__(
        self,
        reading: ParsedFile,
        report: ImportReport,
        rules: MergeRules,
        progress: Callable[[Progress], object],
        previewed: Previewed | None,
    ) -> None:
        self._reading, self._report, self._currency = reading, report, rules.currency
        self._progress = progress
        self._run = ImportContext(
            Claims(reading), CategoryResolver(), reading.english_categories, rules, previewed
        )
        self._is_own_export = cache(lambda token: IssuedExport.objects.filter(pk=token).exists())
        # On PostgreSQL a batch holds up only the orders for its own products.
        length = 0.8 if connection.vendor == "sqlite" else 4
        self._pace = Pace(_LIGHTEST_BATCH, _HEAVIEST_BATCH, gap=0.5, length=length)
        self._waiting: deque[tuple[int, int, Change]] = deque()  # with its place and its cost
        self._weight = self._planned = 0
        self._has_moved_pictures = False

    def run(self, actor: str | None, start: Progress, *, pictures: bool, lone_names: bool) -> None:
        """Process all the records. Without an `actor` it is a dry run, and writes nothing."""
        report, waiting = self._report, self._waiting
        report.created, report.updated = start.created, start.updated
        report.previewed = Previewed(timezone.now()) if actor is None else None
        meanings = self._run.filing.lone_names(self._reading.paths) if lone_names else {}
        with bulk_writing() as batch:
            for records in self._reading.records.bundles():
                for record in records:
                    _adjust(record, meanings, pictures=pictures)
                    if record.baseline and not self._is_own_export(record.baseline.export):
                        _forget_baselines(record)
                self._plan(records, start.done, writing=actor is not None)
                while actor is not None and waiting and self._is_due():
                    with batch():
                        self._write(actor)
                self._tell()
            while actor is not None and waiting:
                with batch():
                    self._write(actor)
        report.clashes = sorted({*report.clashes, *self._run.late_clashes})
        if actor is not None and self._run.english_categories:
            self._run.filing.translate(self._run.english_categories)

    def _plan(self, records: list[ProductRecord], first: int, *, writing: bool) -> None:
        plan, places = Plan(records, self._run), {}
        for place, record in enumerate(records, self._planned):
            places[record.row] = record.place = place
            self._count(record, +1)
            try:
                outcome = plan.add(record)
            except BadInput as refusal:
                self._refuse(record, refusal)
                continue
            self._note(record, outcome, writing=writing)
            if place < first and outcome.stored and self._run.previewed:  # by an earlier attempt
                self._run.previewed.note_written(outcome.stored.product.id)
        self._planned += len(records)
        for change in plan.changes.values() if writing else ():
            if places[change.records[-1].row] >= first:
                self._waiting.append((places[change.records[0].row], cost := change.cost, change))
                self._weight += cost

    def _note(self, record: ProductRecord, outcome: PlannedRecord, *, writing: bool) -> None:
        report = self._report
        if outcome.warnings or outcome.clashes:
            name = record.name or (outcome.stored.product.name if outcome.stored else "")
            report.name_product([*outcome.warnings, *outcome.clashes], name)
            report.warnings += outcome.warnings
            report.clashes += outcome.clashes
        if record.description_pictures and not self._has_moved_pictures:
            self._has_moved_pictures = True
            reason = _("Pictures inside descriptions are added to their products' other pictures.")
            report.warnings.append(Note(record.row, reason))
        if outcome.stored and report.previewed:
            report.previewed.note_found(record.place)
        report.kept_stock += outcome.kept_stock
        if outcome.change:
            samples = report.changed if outcome.stored else report.new
            if len(samples) < MOST_SAMPLES:
                samples.append(
                    sample_of(record.row, outcome.change, outcome.stored, self._currency)
                )
            if not writing:
                report.created += not outcome.stored
                report.updated += bool(outcome.stored)

    def _is_due(self) -> bool:
        oldest = self._waiting[0][0]
        return self._weight >= self._pace.size or self._planned - oldest > _MOST_WAITING

    def _write(self, actor: str) -> None:
        batch: list[Change] = []
        weight = 0
        while self._waiting and (not batch or weight + self._waiting[0][1] <= self._pace.size):
            _place, cost, change = self._waiting.popleft()
            batch.append(change)
            weight += cost
        self._weight -= weight
        with self._pace.transaction(weight):
            insist_on_indexes()
            created, updated = apply(batch, self._run, self._currency, actor, self._refuse)
            self._report.created += created
            self._report.updated += updated
            counts = [
                log.Change("import.created", new=self._report.created),
                log.Change("import.updated", new=self._report.updated),
            ]
            log.record(Action.PRODUCTS_IMPORTED, log.Subject("import"), counts)
            self._tell()

    def _tell(self) -> None:
        done = self._waiting[0][0] if self._waiting else self._planned
        report = self._report
        self._progress(Progress(done, self._reading.count, report.created, report.updated))

    def _refuse(self, record: ProductRecord, refusal: BadInput) -> None:
        row = refusal.row if isinstance(refusal, BadRow) else record.row
        self._report.skip(BadRow(row, str(refusal), record.rows), record.name)
        self._count(record, -1)

    def _count(self, record: ProductRecord, sign: int) -> None:
        self._report.products += sign
        self._report.variants += sign * max(len(record.variants), 1)


def _forget_baselines(record: ProductRecord) -> None:
    """Another shop's export says nothing of what this shop's products used to be."""
    record.baseline = None
    for variant in record.variants:
        variant.baseline = None


def _adjust(record: ProductRecord, meanings: dict[Path, Path], *, pictures: bool) -> None:
    if meanings and record.categories:
        record.categories = [meanings.get(path, path) for path in record.categories]
    if not pictures:
        record.pictures = record.description_pictures = None
        for variant in record.variants:
            variant.picture_url = None
