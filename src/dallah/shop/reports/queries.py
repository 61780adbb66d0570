"""The stored sums in plain SQL, which takes less time to run than the ORM would to compile it."""

# ruff: noqa: S608 (only the names of columns go into the statements)

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any
from uuid import UUID

from dallah.infra.database.rows import values_among
from dallah.infra.database.sql import (
    among,
    execute,
    fetch_all,
    fetch_among,
    listed,
    on_sqlite,
    open_cursor,
    table_of,
)
from dallah.shop.reports.facts import Fact, Kind, Purchase
from dallah.shop.reports.models import AMOUNTS, SummedOrder
from dallah.shop.reports.tally import RECENT, Tally, seller_key

Span = tuple[str, str, str]  # a step, and the starts of its first and last rows

_NAME = 'kind, step, start, "key"'
_SELLERS = f"""SELECT "key", amount0, amount1 FROM reports_sumrow WHERE step = '{RECENT}'"""
_SUMMED = f"SELECT order_id, facts, {', '.join(Purchase._fields)} FROM reports_summedorder"


def sum_rows(kind: str, width: int, spans: Sequence[Span], *, by_start: bool) -> list[Any]:
    """Return a start, a key and the first `width` amounts. Without `by_start`, spans are summed."""
    columns = ", ".join(AMOUNTS[:width])
    one = f"""SELECT start, "key", {columns} FROM reports_sumrow
        WHERE kind = %s AND step = %s AND start BETWEEN %s AND %s"""
    sql = " UNION ALL ".join([one] * len(spans))
    if not by_start:
        sums = ", ".join(f"CAST(sum({name}) AS bigint)" for name in AMOUNTS[:width])
        sql = f"""SELECT '', "key", {sums} FROM ({sql}) AS spans GROUP BY "key\""""
    return fetch_all(sql, [value for span in spans for value in (str(kind), *span)])


def sellers(most: int, also: Collection[int]) -> dict[int, tuple[int, ...]]:
    """Return the units and total of the `most` best sellers, and of the variants in `also`."""
    best = fetch_all(f'{_SELLERS} ORDER BY amount0 DESC, amount1 DESC, "key" LIMIT %s', [most])
    named = f"""{_SELLERS} AND kind = '{Kind.SELLERS}' AND start = '' AND {among('"key"')}"""
    rows = [*best, *fetch_among(named, map(seller_key, also))]
    return {int(json.loads(key)[0]): (units, total) for key, units, total in rows}


def add_to_sums(tally: Tally) -> None:
    """Add the tally to the stored rows, and delete those that it leaves with nothing."""
    rows: list[Any] = [(*name, *ns, *[0] * (len(AMOUNTS) - len(ns))) for *name, ns in tally.rows()]
    if not rows:
        return
    sums = ", ".join(f"{name} = reports_sumrow.{name} + excluded.{name}" for name in AMOUNTS)
    given = table_of(*["text"] * 4, *["bigint"] * len(AMOUNTS))
    execute(
        f"""INSERT INTO reports_sumrow ({_NAME}, {", ".join(AMOUNTS)}) {given}
        ON CONFLICT ({_NAME}) DO UPDATE SET {sums}""",
        [listed(rows)],
    )
    if lowered := [row[:4] for row in rows if min(row[4:]) < 0]:
        is_empty = " AND ".join(f"{name} = 0" for name in AMOUNTS)
        execute(
            f"""DELETE FROM reports_sumrow
            WHERE ({_NAME}) IN ({table_of(*["text"] * 4)}) AND {is_empty}""",
            [listed(lowered)],
        )


def summed_among(ids: Iterable[UUID]) -> dict[UUID, tuple[list[Fact], Purchase]]:
    """Return what each of these orders has added to the sums, if it has been summed."""
    rows = fetch_among(f"{_SUMMED} WHERE {among('order_id', 'uuid')}", (pk.hex for pk in ids))
    as_id: Any = UUID if on_sqlite() else lambda pk: pk
    return {as_id(pk): (json.loads(facts), Purchase(*rest)) for pk, facts, *rest in rows}


def summed_purchases(buyers: Iterable[str]) -> list[Purchase]:
    rows = values_among(SummedOrder, "buyer", filter(None, buyers), *Purchase._fields)
    return list(map(Purchase._make, rows))


def mark_summed(states: Sequence[tuple[str, UUID]]) -> None:
    """Note the state in which each order was summed. One id a statement suits any kind of table."""
    if states:
        with open_cursor() as cursor:
            cursor.executemany(
                "UPDATE orders_order SET summed_as = %s WHERE id = %s",
                [(state, pk.hex) for state, pk in states],
            )
