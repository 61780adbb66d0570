"""Writes the stored sums: follows the orders that have changed, and builds the sums from nothing.

One transaction at a time writes them, under a named lock. It passes over any order that another
has locked, so it never waits for a use case and cannot deadlock with one.
"""

import json
import math
import time
from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Model
from django.utils import timezone

from dallah.infra.database.batches import Pace
from dallah.infra.database.bulk import insist_on_indexes
from dallah.infra.database.locks import lock
from dallah.infra.database.rows import new_row
from dallah.infra.database.writes import insert
from dallah.infra.partitioning.catalog import shard_count
from dallah.shop.orders.models import UNSUMMED, Order
from dallah.shop.reports import queries
from dallah.shop.reports.facts import Kind, buyer_key, buyers_of, facts_of, purchase_of
from dallah.shop.reports.models import (
    FIRST_ID,
    LAST_ID,
    AccountSums,
    Coverage,
    GuestSums,
    SummedOrder,
    SumRow,
    basis_for,
    buyer_table,
)
from dallah.shop.reports.period import Period
from dallah.shop.reports.records import BATCH, OrderRecord, records_between, records_of
from dallah.shop.reports.tally import RECENT_DAYS, Tally, to_json
from dallah.shop.store.models import current_store

LOCK = "sums"
# A step's fixed cost is that of about 60 orders. On a full CPU every step seems slow, and smaller
# ones would multiply the time for which carts and orders wait for the writer.
FEWEST_AT_ONCE = 150
_TABLES: tuple[type[Model], ...] = (SummedOrder, SumRow, AccountSums, GuestSums)


def update_sums(seconds: float = math.inf, pace: Pace | None = None) -> None:
    """Sum the orders that are not yet summed, for up to `seconds`.

    By default, its transactions are short enough for a shop that is selling.
    """
    pace = pace or Pace(smallest=FEWEST_AT_ONCE, largest=BATCH)
    work, until = _Work(), time.monotonic() + seconds
    while time.monotonic() < until and work.is_left():
        work.take_step(pace)


def rebuild_sums() -> int:
    """Discard the sums and build them again, beside a shop that is selling. Counts the orders."""
    with transaction.atomic():
        lock(LOCK)
        Coverage.objects.all().delete()
    update_sums()
    while not Coverage.objects.filter(since=FIRST_ID).exists():  # it met a locked order
        time.sleep(0.1)
        update_sums()
    return SummedOrder.objects.count()


def sum_again(ids: Collection[UUID]) -> None:
    """Sum these orders at once. The caller's transaction has them locked, and locks no more."""
    lock(LOCK)
    zone = current_store().time_zone
    if coverage := _coverage(zone):
        for records in records_of([pk for pk in ids if pk >= coverage.since]):
            _sum(records, coverage, zone)


def _coverage(zone: ZoneInfo) -> Coverage | None:
    return Coverage.objects.filter(basis=basis_for(zone)).first()


def _recent_since(zone: ZoneInfo) -> UUID:
    first = timezone.localdate(timezone=zone) - timedelta(days=RECENT_DAYS - 1)
    return Period(first, first, zone).ids()[0]


class _Work:
    """One run. It tries each changed order once, so it ends however busy the shop is."""

    def __init__(self) -> None:
        self._tried_below = LAST_ID
        self._is_blocked = False

    def is_left(self) -> bool:
        """This only reads, so an idle shop's job takes no lock."""
        zone = current_store().time_zone
        if not (coverage := _coverage(zone)):
            return True
        is_building = coverage.since != FIRST_ID and not self._is_blocked
        is_behind = coverage.recent_since < _recent_since(zone)
        return is_building or is_behind or bool(self._changed(coverage, 1))

    def take_step(self, pace: Pace) -> None:
        size = pace.size
        with pace.transaction(size):
            lock(LOCK)
            insist_on_indexes()
            zone = current_store().time_zone
            if not (coverage := _coverage(zone)):
                _start_again(zone, 10 * size)
            elif ids := self._changed(coverage, size):
                self._tried_below = ids[-1]
                for records in records_of(sorted(_lock_free(ids))):
                    _sum(records, coverage, zone)
            elif coverage.recent_since < (since := _recent_since(zone)):
                _retire_sellers(coverage, since, size)
            elif coverage.since != FIRST_ID:
                self._extend(coverage, zone, size)

    def _changed(self, coverage: Coverage, most: int) -> list[UUID]:
        changed = Order.objects.filter(UNSUMMED, pk__gte=coverage.since, pk__lt=self._tried_below)
        return list(changed.order_by("-pk").values_list("pk", flat=True)[:most])

    def _extend(self, coverage: Coverage, zone: ZoneInfo, most: int) -> None:
        """Sum the next older orders. The newest come first, since most reports are about them."""
        older = Order.objects.filter(pk__lt=coverage.since).order_by("-pk")
        ids = list(older.values_list("pk", flat=True)[:most])
        locked = _lock_free(ids)
        # None may be left out, so the build stops at a locked order until the next run.
        free = next((at for at, pk in enumerate(ids) if pk not in locked), len(ids))
        self._is_blocked = free < len(ids)
        if free:
            for records in records_between(ids[free - 1], coverage.since):
                # An order that was committed just now is not locked. It is marked as unsummed.
                _sum([each for each in records if each.order.id in locked], coverage, zone)
            coverage.since = ids[free - 1]
        if len(ids) < most and not self._is_blocked:
            coverage.since = FIRST_ID
        coverage.save()


def _lock_free(ids: Sequence[UUID]) -> set[UUID]:
    """Lock those of the orders that nobody else has locked, and return them."""
    orders = Order.objects.select_for_update(skip_locked=True).values_list("pk", flat=True)
    if shard_count(Order._meta.db_table):  # Citus locks rows on only one shard at a time
        return {found for pk in ids for found in orders.filter(pk=pk)}
    return set(orders.filter(pk__in=ids))


def _start_again(zone: ZoneInfo, most: int) -> None:
    """Delete some of the old sums. Once there are none, begin new ones."""
    Coverage.objects.all().delete()
    for table in _TABLES:
        rows = table._default_manager.all()
        if rows.filter(pk__in=rows.order_by("pk").values("pk")[:most]).delete()[0] == most:
            return
    Coverage.objects.create(basis=basis_for(zone), since=LAST_ID, recent_since=_recent_since(zone))


def _retire_sellers(coverage: Coverage, since: UUID, most: int) -> None:
    """Take the oldest orders out of the best sellers."""
    leaving = SummedOrder.objects.filter(pk__gte=coverage.recent_since, pk__lt=since)
    rows, tally = list(leaving.order_by("pk").values_list("pk", "facts")[: most + 1]), Tally()
    for _pk, facts in rows[:most]:
        tally.subtract(fact for fact in json.loads(facts) if fact[0] == Kind.SELLERS)
    queries.add_to_sums(tally)
    coverage.recent_since = rows[most][0] if len(rows) > most else since
    coverage.save()


def _sum(records: Sequence[OrderRecord], coverage: Coverage, zone: ZoneInfo) -> None:
    """Replace what these locked orders had added to the sums with what they add now."""
    before = queries.summed_among(record.order.id for record in records)
    tally, rows, buyers = Tally(), [], set()
    for record in records:
        pk, facts, purchase = record.order.id, facts_of(record, zone), purchase_of(record.order)
        is_recent = pk >= coverage.recent_since
        old_facts, old_purchase = before.get(pk, ((), None))
        tally.subtract(old_facts, with_sellers=is_recent)
        tally.add(facts, with_sellers=is_recent)
        rows.append(new_row(SummedOrder, order_id=pk, facts=to_json(facts), **purchase._asdict()))
        if purchase != old_purchase:
            buyers |= {purchase.buyer, (old_purchase or purchase).buyer}
    insert(rows, replace=True)
    queries.add_to_sums(tally)
    _sum_buyers(buyers - {""})
    orders = [record.order for record in records]
    queries.mark_summed([(each.state, each.id) for each in orders if each.state != each.summed_as])


def _sum_buyers(names: set[str]) -> None:
    """A last order cannot be subtracted, so each buyer's purchases are added up again."""
    buyers = buyers_of(queries.summed_purchases(names))
    gone = set(map(buyer_key, names)) - buyers.keys()
    for table in (AccountSums, GuestSums):
        own = [buyer for key, buyer in buyers.items() if buyer_table(key) is table]
        insert([new_row(table, **buyer._asdict()) for buyer in own], replace=True)
        table.objects.filter(pk__in=[key for key in gone if buyer_table(key) is table]).delete()
