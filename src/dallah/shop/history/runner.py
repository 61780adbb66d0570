"""Saves the records of customers or orders in short transactions, or counts them in a dry run."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

from dallah.infra.database.batches import Pace
from dallah.infra.database.bulk import bulk_writing, insist_on_indexes
from dallah.infra.database.locks import lock
from dallah.infra.database.rows import values_among
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.customers.contacts import CONTACTS_LOCK, past_sums, past_sums_of
from dallah.shop.customers.models import Contact, Source
from dallah.shop.history.contact_merging import ContactMerger
from dallah.shop.history.disk_map import DiskMap
from dallah.shop.history.order_merging import OrderMerger
from dallah.shop.history.records import CustomerRecord, OrderRecord
from dallah.shop.history.report import Cause, HistoryReport, Measure
from dallah.shop.import_export.disk_list import DiskList
from dallah.shop.import_export.report import MOST_SAMPLES, Sample
from dallah.shop.import_export.runner import Progress
from dallah.shop.transfer.models import Kind

_BYTES_A_WEIGHT = 2000  # a usual record weighs 1, and an order of many items more
_DRY_BATCH = 200


class HistoryRun:
    def __init__(self, records: DiskList, report: HistoryReport, source: Source) -> None:
        self._records, self._report, self._source = records, report, source
        self._done = 0

    def run(
        self, *, dry_run: bool, resume: Progress, progress: Callable[[Progress], object]
    ) -> None:
        """A resumed run starts again at the top, where it finds nothing left to change."""
        report, self._dry_run = self._report, dry_run
        report.created, report.updated = resume.created, resume.updated
        pace = Pace(smallest=5, gap=0.6, length=0.8)
        with closing(DiskMap()) as memory, bulk_writing() as writing:
            self._contacts = ContactMerger(self._source, memory, dry_run=dry_run)
            self._orders = OrderMerger(self._source, self._contacts, report, dry_run=dry_run)
            for batch, weight in self._batches(lambda: _DRY_BATCH if dry_run else pace.size):
                if dry_run:
                    self._merge(batch, progress)
                    continue
                with writing(), pace.transaction(weight):
                    lock(CONTACTS_LOCK)
                    insist_on_indexes()
                    if self._merge(batch, progress):
                        self._log()
        report.skipped.sort()
        report.warnings.sort()

    def _batches(self, size: Callable[[], int]) -> Iterator[tuple[list[Any], int]]:
        batch, weight = [], 0
        for _offset, item in self._records.items():
            batch.append(pickle.loads(item))  # noqa: S301
            weight += 1 + len(item) // _BYTES_A_WEIGHT
            if weight >= size():
                yield batch, weight
                batch, weight = [], 0
        if batch:
            yield batch, weight

    def _merge(self, batch: list[Any], progress: Callable[[Progress], object]) -> bool:
        report, has_orders = self._report, isinstance(batch[0], OrderRecord)
        is_changed = self._orders.merge(batch) if has_orders else self._merge_customers(batch)
        for person in (record.buyer if has_orders else record for record in batch):
            for note in person.warnings:
                report.warn(note.row, note.reason, person.label)
        self._done += len(batch)
        progress(Progress(self._done, len(self._records), report.created, report.updated))
        return is_changed

    def _merge_customers(self, records: Sequence[CustomerRecord]) -> bool:
        report, count = self._report, self._report.tally(Measure.CUSTOMERS)
        self._contacts.load(records, with_consents=True)
        met: list[tuple[Contact, CustomerRecord]] = []
        for record in records:
            if self._contacts.is_erased(record):
                record.warnings.clear()  # they quote the person's cells
                count.leave_out(Cause.ERASED)
                continue
            merged = self._contacts.add_customer(record)
            report.created += merged.is_new
            report.updated += merged.is_updated
            if merged.is_first_row:
                met.append((merged.contact, record))
            else:
                count.leave_out(Cause.REPEATED)
            samples = report.new if merged.is_new else report.changed
            if (merged.is_new or merged.is_updated) and len(samples) < MOST_SAMPLES:
                details = [record.email, record.phone, *record.tags[:3]]
                samples.append(Sample(record.row, record.name, list(filter(None, details))))
        is_changed = self._contacts.save()
        ids = [contact.pk for contact, _record in met]
        report.records += len(met)
        count.source += len(met)
        count.shop += len(ids if self._dry_run else values_among(Contact, "id", ids, "id"))
        self._compare_order_counts([each for each in met if each[1].order_count is not None])
        return is_changed

    def _compare_order_counts(self, met: list[tuple[Contact, CustomerRecord]]) -> None:
        sums = past_sums(of=[contact for contact, _record in met])
        for contact, record in met:
            here = past_sums_of(sums, contact.email, contact.phone).orders
            tally, stated = self._report.tally(Measure.THEIR_ORDERS), record.order_count or 0
            tally.source += stated
            tally.shop += here
            tally.causes[Cause.NOT_IMPORTED if stated > here else Cause.NOT_COUNTED] += (
                stated - here
            )

    def _log(self) -> None:
        report = self._report
        has_orders = report.kind == Kind.ORDERS
        action = Action.PAST_ORDERS_IMPORTED if has_orders else Action.CUSTOMERS_IMPORTED
        counts = [
            log.Change("import.records_created", new=report.created),
            log.Change("import.records_updated", new=report.updated),
        ]
        log.record(action, log.Subject("import"), counts)
