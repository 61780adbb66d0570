"""Reads figures: the stored sums, corrected by the orders that they do not yet reflect.

So a figure is right whether or not the job has run, and the job only makes reading it quick.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import date
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from django.utils.functional import cached_property

from dallah.infra.database.read_transaction import read_transaction
from dallah.shop.orders.models import UNSUMMED, Credit, Order
from dallah.shop.payments.models import Payment, Refund
from dallah.shop.reports import queries
from dallah.shop.reports.facts import (
    Buyer,
    Figures,
    Kind,
    Purchase,
    buyer_key,
    buyers_of,
    facts_of,
    purchase_of,
)
from dallah.shop.reports.models import FIRST_ID, LAST_ID, Coverage, SummedOrder, basis_for
from dallah.shop.reports.order_profit import Profit
from dallah.shop.reports.period import DAY, Period, Step
from dallah.shop.reports.records import (
    BATCH,
    QUEUES,
    OrderRecord,
    buyer_rows,
    records_between,
    records_of,
)
from dallah.shop.reports.tally import PROFIT_BY, Amounts, Key, Tally, add_to

_WIDTHS = {Kind.SALES: len(Figures()), **dict.fromkeys(PROFIT_BY, len(Profit()))}  # or else two
_BY_EVENT = (Kind.SALES, Kind.UNTAXED, Kind.TAKINGS, Kind.ADDONS)

_open: ContextVar["Sums | None"] = ContextVar("sums", default=None)


@contextmanager
def reading_sums(zone: ZoneInfo) -> Iterator["Sums"]:
    """Read figures of one moment. A block inside another shares its moment and its corrections."""
    if (sums := _open.get()) and sums.zone == zone:
        yield sums
        return
    # These are listed before the snapshot, since Citus starts a worker's later than the sums'.
    # An order that is summed in between is corrected by nothing.
    changed = []
    if earlier := Coverage.objects.first():
        found = Order.objects.filter(UNSUMMED, pk__gte=earlier.since)
        changed = list(found.values_list("pk", flat=True))
    with read_transaction():
        token = _open.set(sums := Sums(zone, changed))
        try:
            yield sums
        finally:
            _open.reset(token)


class Sums:
    def __init__(self, zone: ZoneInfo, changed: list[UUID]) -> None:
        self.zone = zone
        nothing = Coverage(since=LAST_ID, recent_since=LAST_ID)
        self._coverage = Coverage.objects.filter(basis=basis_for(zone)).first() or nothing
        self.is_complete = self._coverage.since == FIRST_ID
        self._corrections = Tally()
        self._old_purchases: list[Purchase] = []
        self._new_purchases: list[Purchase] = []
        self._correct(sorted(pk for pk in changed if pk >= self._coverage.since))
        # Until a build is complete, older orders are read as figures need them: one range of ids,
        # and some single orders.
        self._range_read: tuple[UUID, UUID] | None = None
        self._also_read: set[UUID] = set()
        self._events_read: set[Period] = set()

    def totals(self, kind: str, period: Period) -> dict[Key, Amounts]:
        """Return the amounts of each key, for a `Kind` or for one of `PROFIT_BY`."""
        self._read_older(kind, period)
        found = self._rows(kind, _spans(period), str(period.first), str(period.last), "")
        return {key: amounts for (_start, key), amounts in found.items()}

    def by_step(self, kind: str, period: Period, step: Step) -> list[tuple[date, Key, Amounts]]:
        """Return the same for each day, or for each month under its first day."""
        self._read_older(kind, period)
        first, last = str(period.first), str(period.last)
        spans = _spans(period) if step == "month" else [("day", first, last)]
        found = self._rows(kind, spans, first, last, step)
        return [
            (date.fromisoformat(f"{start}-01"[:10]), key, amounts)
            for (start, key), amounts in found.items()
        ]

    def queued(self, name: str) -> list[tuple[date, int, int]]:
        """Return each day with orders in one of `QUEUES`, their number and amount, newest first."""
        days = ((day, amounts) for (day, key), amounts in self._queued.items() if key == (name,))
        return sorted(((date.fromisoformat(day), n, due) for day, (n, due) in days), reverse=True)

    def best_sellers(self, period: Period, count: int) -> list[tuple[int, int, int]]:
        """Return a variant's id, units and total. It is quick only for the stored, recent days."""
        self._read_older(Kind.SELLERS, period)
        changes: dict[int, Amounts] = {}
        first, last = str(period.first), str(period.last)
        for day, (variant_id,), amounts in self._corrections.days(Kind.SELLERS):
            if first <= day <= last:
                add_to(changes, variant_id, amounts)
        for _day, (variant_id,), amounts in self._from_recent_to(period).days(Kind.SELLERS):
            add_to(changes, variant_id, amounts)
        changes = {variant_id: each for variant_id, each in changes.items() if any(each)}
        # A variant outside the best can only rise into them by a change, or if one of them falls.
        falling = sum(each < (0, 0) for each in changes.values())
        found = queries.sellers(count + falling, changes) if self._has_sums else {}
        for variant_id, amounts in changes.items():
            add_to(found, variant_id, amounts)
        ranked = sorted((-units, -total, pk) for pk, (units, total) in found.items() if units)
        return [(pk, -units, -total) for units, total, pk in ranked[:count]]

    @cached_property
    def changed_buyers(self) -> dict[int | str, Buyer | None]:
        """The buyers whose stored rows are out of date. `None` is for one with no orders left.

        If the sums are not complete, these are all the buyers, and no stored row is to be used.
        """
        if not self.is_complete:
            return {**buyers_of(map(purchase_of, buyer_rows(FIRST_ID, LAST_ID)))}
        old, new = set(self._old_purchases), set(self._new_purchases)
        names = {each.buyer for each in old ^ new} - {""}
        stored = set(queries.summed_purchases(names))
        now = buyers_of((stored - old) | {each for each in new if each.buyer in names})
        return {key: now.get(key) for key in map(buyer_key, names)}

    @cached_property
    def _queued(self) -> dict[tuple[str, Key], Amounts]:
        for condition, _amount in () if self.is_complete else QUEUES.values():
            self._read_single(Order.objects.filter(condition).values_list("pk", flat=True))
        first, last = str(date.min), str(date.max)
        return self._rows(Kind.QUEUED, [("day", first, last)], first, last, "day")

    @property
    def _has_sums(self) -> bool:
        return self._coverage.since != LAST_ID

    def _rows(
        self, kind: str, spans: list[queries.Span], first: str, last: str, step: str
    ) -> dict[tuple[str, Key], Amounts]:
        length = {"day": len("2025-01-31"), "month": len("2025-01"), "": 0}[step]
        found: dict[tuple[str, Key], Amounts] = {}
        if self._has_sums:
            rows = queries.sum_rows(kind, _WIDTHS.get(kind, 2), spans, by_start=bool(step))
            keys = {text: tuple(json.loads(text)) for text in {row[1] for row in rows}}
            for start, text, *stored in rows:
                add_to(found, (start[:length], keys[text]), stored)
        for day, key, amounts in self._corrections.days(kind):
            if first <= day <= last:
                add_to(found, (day[:length], key), amounts)
        return {name: amounts for name, amounts in found.items() if any(amounts)}

    def _correct(self, changed: list[UUID]) -> None:
        for records in records_of(changed):
            for facts, purchase in queries.summed_among(e.order.id for e in records).values():
                self._corrections.subtract(facts)
                self._old_purchases.append(purchase)
            for record in records:
                self._corrections.add(facts_of(record, self.zone))
                self._new_purchases.append(purchase_of(record.order))

    def _from_recent_to(self, period: Period) -> Tally:
        """Return what turns the stored best sellers into those of `period`.

        For the last 30 days it is nothing, except between midnight and the job's next run.
        """
        (start, end), since, tally = period.ids(), self._coverage.recent_since, Tally()
        for low, high, apply in (
            (start, min(end, since), tally.add),
            (since, start, tally.subtract),
            (max(end, since), LAST_ID, tally.subtract),
        ):
            if self._has_sums and low < high:
                summed = SummedOrder.objects.filter(pk__gte=low, pk__lt=high)
                for facts in summed.values_list("facts", flat=True).iterator(BATCH):
                    apply(fact for fact in json.loads(facts) if fact[0] == Kind.SELLERS)
        return tally

    def _read_older(self, kind: str, period: Period) -> None:
        """Add the orders that a build has not reached, if they can count in this period."""
        if self.is_complete:
            return
        since = self._coverage.since
        start, end = (min(each, since) for each in period.ids())
        low, high = self._range_read or (start, start)
        for gap in ((start, low), (high, end)):
            for records in records_between(*gap) if gap[0] < gap[1] else ():
                self._add(each for each in records if each.order.id not in self._also_read)
        low, high = self._range_read = min(start, low), max(end, high)
        if kind in _BY_EVENT and period not in self._events_read:
            self._events_read.add(period)
            tables: list[tuple[Any, str, str]] = [(Order, "invoiced_at", "id")]
            tables += [(table, "created_at", "order_id") for table in (Credit, Payment, Refund)]
            for table, column, key in tables:
                rows = table.objects.filter(period.holds(column)).order_by()
                rows = rows.exclude(**{f"{key}__gte": low, f"{key}__lt": high})
                self._read_single(rows.values_list(key, flat=True))

    def _read_single(self, ids: Iterable[UUID]) -> None:
        low, high = self._range_read or (FIRST_ID, FIRST_ID)
        new = {pk for pk in ids if pk < self._coverage.since and not low <= pk < high}
        for records in records_of(sorted(new - self._also_read)):
            self._add(records)
        self._also_read |= new

    def _add(self, records: Iterable[OrderRecord]) -> None:
        for record in records:
            self._corrections.add(facts_of(record, self.zone))


def _spans(period: Period) -> list[queries.Span]:
    """Cover the period with its whole months, and the days before and after them."""
    first, last = period.first, period.last
    start = first if first.day == 1 else (first.replace(day=1) + 31 * DAY).replace(day=1)
    end = (last + DAY).replace(day=1)
    if start >= end:
        return [("day", str(first), str(last))]
    spans = [
        ("day", str(first), str(start - DAY)),
        ("month", str(start)[:7], str(end - DAY)[:7]),
        ("day", str(end), str(last)),
    ]
    return [span for span in spans if span[1] <= span[2]]
