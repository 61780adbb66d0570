"""Audits the stored sums for `dallah check`, against facts worked out again from every order."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter, mul
from zoneinfo import ZoneInfo

from dallah.infra.database.read_transaction import read_transaction
from dallah.infra.database.rows import values_among
from dallah.shop.reports import queries
from dallah.shop.reports.facts import Buyer, Purchase, buyers_of, facts_of, purchase_of
from dallah.shop.reports.models import (
    AMOUNTS,
    LAST_ID,
    AccountSums,
    Coverage,
    GuestSums,
    SummedOrder,
    SumRow,
    basis_for,
    buyer_table,
)
from dallah.shop.reports.records import BATCH, records_between
from dallah.shop.reports.tally import Tally, to_json

MEND = "Run `dallah db sums` to build the sums again."
_WEIGHTS = [1 << 64 * n for n in range(len(AMOUNTS))]


def wrong_sums(zone: ZoneInfo) -> list[str]:
    """Describe each fault. An order that is marked as changed is none, since reports correct it."""
    with read_transaction():
        if not (coverage := Coverage.objects.filter(basis=basis_for(zone)).first()):
            return []
        return [f"{fault} {MEND}" for fault in (*_orders(coverage, zone), *_buyers())]


def _orders(coverage: Coverage, zone: ZoneInfo) -> Iterator[str]:
    differences: Counter[tuple[str, str]] = Counter()
    seen = 0
    for records in records_between(coverage.since, LAST_ID):
        summed, tally = queries.summed_among(record.order.id for record in records), Tally()
        seen += len(summed)
        for record in records:
            order = record.order
            facts, purchase = summed.get(order.id, ((), None))
            tally.add(facts, with_sellers=order.id >= coverage.recent_since)
            if order.state == order.summed_as and (
                purchase != purchase_of(order)
                or facts != json.loads(to_json(facts_of(record, zone)))
            ):
                yield f"Order {order.number}: the reports' sums hold other figures than it has."
        differences.update(_checksums(tally.rows()))
    if strays := SummedOrder.objects.count() - seen:
        yield f"The reports' sums hold orders that are not there: {strays}."
        return  # their days would all be named too
    stored = SumRow.objects.values_list("kind", "step", "start", "key", *AMOUNTS).iterator(BATCH)
    differences.subtract(_checksums((*row[:4], row[4:]) for row in stored))
    for (kind, start), difference in sorted(differences.items()):
        if difference:
            name = kind.replace("_", " ")
            yield f"The sum “{name}” of {start or 'the last days'} does not match the orders."


def _checksums(
    rows: Iterable[tuple[str, str, str, str, Sequence[int]]],
) -> Counter[tuple[str, str]]:
    """Reduce each kind's day or month to one number, so that the rows need not stay in memory.

    The numbers add up as the rows do, and depend on every key and amount.
    """
    sums: Counter[tuple[str, str]] = Counter()
    for kind, step, start, key, amounts in rows:
        sums[kind, start] += hash((step, key)) * sum(map(mul, amounts, _WEIGHTS))
    return sums


def _buyers() -> Iterator[str]:
    purchases = SummedOrder.objects.exclude(buyer="").order_by("buyer")
    rows = purchases.values_list(*Purchase._fields).iterator(BATCH)
    groups = (list(own) for _buyer, own in groupby(rows, itemgetter(0)))
    strays = AccountSums.objects.count() + GuestSums.objects.count()
    while batch := list(islice(groups, BATCH)):
        buyers = buyers_of(Purchase(*row) for own in batch for row in own)
        stored = set()
        for table in (AccountSums, GuestSums):
            keys = [key for key in buyers if buyer_table(key) is table]
            stored.update(values_among(table, "key", keys, *Buyer._fields))
        strays -= len(stored)
        for buyer in buyers.values():
            if buyer not in stored:
                yield f"The sums of the buyer of order {buyer.last_number} do not match the orders."
    if strays:
        yield f"The customers' sums hold buyers who have no order: {strays}."
