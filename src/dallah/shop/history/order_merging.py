"""Matches records to past orders, so that a later export updates them and adds none twice."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _

from dallah.infra.database.rows import models_among, new_row, values_among
from dallah.infra.database.writes import insert, update
from dallah.shop.customers.erasure import PERSONAL_IN_PAST_ORDERS
from dallah.shop.customers.models import PastOrder, Source
from dallah.shop.history.contact_merging import ContactMerger
from dallah.shop.history.records import OrderRecord
from dallah.shop.history.report import Cause, HistoryReport, Measure
from dallah.shop.import_export.report import MOST_SAMPLES, Sample
from dallah.shop.money import format_money

_OPEN = (PastOrder.Status.PENDING, PastOrder.Status.PROCESSING, PastOrder.Status.SHIPPED)
_SAME_DAY = timedelta(days=1)  # a file that went through a spreadsheet may have lost its time zone


class OrderMerger:
    def __init__(
        self, source: Source, contacts: ContactMerger, report: HistoryReport, *, dry_run: bool
    ) -> None:
        self._source, self._contacts, self._report = source, contacts, report
        self._dry_run = dry_run
        self._unknown_statuses = {""}

    def merge(self, records: Sequence[OrderRecord]) -> bool:
        """Save a batch, and count it in the report. Returns whether it changed anything."""
        self._contacts.load([record.buyer for record in records], with_consents=False)
        numbered = defaultdict(list)
        for order in models_among(PastOrder, "number", [r.values["number"] for r in records]):
            numbered[order.number].append(order)
        planned = [self._plan(record, numbered[record.values["number"]]) for record in records]
        changed = [order for order, is_changed in planned if is_changed]
        totals = [(order.total, order.currency) for order, _is_changed in planned]
        if not self._dry_run:
            update([order for order in changed if order.pk])
            insert([order for order in changed if not order.pk])
            ids = [order.pk for order, _is_changed in planned]
            totals = values_among(PastOrder, "id", ids, "total", "currency")
        for total, currency in totals:
            self._report.tally(Measure.ORDERS).shop += 1
            self._report.tally(Measure.TOTAL, currency).shop += total
        return self._contacts.save() or bool(changed)

    def _plan(self, record: OrderRecord, namesakes: list[PastOrder]) -> tuple[PastOrder, bool]:
        """Return the order as it should be stored, and whether that is a change."""
        report, buyer, values = self._report, record.buyer, record.values
        stored = _same_order(values, namesakes)
        order = stored or new_row(PastOrder, source=self._source.value)
        report.records += 1
        report.tally(Measure.ORDERS).source += 1
        report.tally(Measure.TOTAL, values["currency"]).source += values["total"]
        if order.changed_at and values.get("changed_at", order.changed_at) < order.changed_at:
            report.warn(buyer.row, f"{Cause.NEWER.label}.", buyer.label)
            report.tally(Measure.TOTAL, values["currency"]).causes[Cause.NEWER] += values["total"]
            report.tally(Measure.TOTAL, order.currency).causes[Cause.NEWER] -= order.total
            return order, False
        if order.is_erased or self._contacts.is_erased(buyer):
            values = values | dict.fromkeys(PERSONAL_IN_PAST_ORDERS, "") | {"is_erased": True}
            buyer.warnings.clear()  # they quote the person's cells
            report.anonymous += 1
        elif buyer.email or buyer.phone:
            report.new_customers += self._contacts.add_buyer(buyer).is_new
        if namesakes and not stored:
            reason = _(
                "Another past order has this number. Both are kept, as they are not the same."
            )
            report.warn(buyer.row, reason, buyer.label)
        is_changed = not stored or any(getattr(order, k) != value for k, value in values.items())
        vars(order).update(values)
        self._count(record, order, is_new=not stored, is_changed=is_changed)
        return order, is_changed

    def _count(
        self, record: OrderRecord, order: PastOrder, *, is_new: bool, is_changed: bool
    ) -> None:
        report, row = self._report, record.buyer.row
        report.created += is_new
        report.updated += is_changed and not is_new
        report.still_open += order.status in _OPEN
        is_unknown = order.status == PastOrder.Status.OTHER
        if is_unknown and order.source_status not in self._unknown_statuses:
            self._unknown_statuses.add(order.source_status)
            message = _(
                "The status “%(text)s” is not known. Its orders keep it, and count as sold."
            )
            report.warn(row, message % {"text": order.source_status})
        samples = report.new if is_new else report.changed
        if is_changed and len(samples) < MOST_SAMPLES:
            details = [order.name, format_money(order.total, order.currency), order.status_label]
            samples.append(Sample(row, f"#{order.number}", list(filter(None, details))))


def _same_order(values: dict[str, Any], namesakes: list[PastOrder]) -> PastOrder | None:
    """Among the orders with this number, find the record's. Two shops may both have a #1001."""
    if source_id := values.get("source_id"):
        if same := [order for order in namesakes if order.source_id == source_id]:
            return same[0]
        namesakes = [order for order in namesakes if not order.source_id]
    for order in sorted(namesakes, key=lambda order: abs(order.placed_at - values["placed_at"])):
        has_same_buyer = any(
            getattr(order, name) == values.get(name) != "" for name in ("email", "phone")
        )
        if has_same_buyer or abs(order.placed_at - values["placed_at"]) <= _SAME_DAY:
            return order
    return None
