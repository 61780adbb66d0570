"""Chooses how PostgreSQL finds the documents that match.

Its planner misjudges how common several terms are, by enough to read the whole table for a rare
word. So the terms are hidden from it, and the plan is chosen here, from its own statistics. Every
plan gives the same documents, so a wrong estimate costs only time.
"""

# ruff: noqa: S608 (only this package's own fragments and the catalog's go into the statements)

import math
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from dallah.infra.database.sql import each_of, fetch_all, listed
from dallah.shop.search.matches import Match, Restriction, Sql, Way, written
from dallah.shop.search.terms import id_in_sql

BY_GIN = "vector @@ (SELECT %s::tsquery)"
BY_READING = "CASE WHEN vector @@ (SELECT %s::tsquery) THEN true END"
_ID_AT_PLACE = id_in_sql("walk.place")
STATISTICS_SECONDS = 60

# Costs in microseconds, as measured on 100,000 documents. Only their proportions matter.
_SCAN = 8  # starting GIN's scan for one term
_POSTING = 0.06  # one document in a term's list
_TERM = 0.025  # testing one term against a candidate
_ROW = 2.0  # reading a document that an index points to
_NEXT_ROW = 0.8  # reading the next document of the table
_NEXT_PLACE = 0.3  # reading the next entry of the index of places, and filtering it
_LOOKUP = 4.0  # reading a document by its id


class Statistics(NamedTuple):
    documents: float
    shares: dict[str, float]  # of the documents that have each of the commonest terms
    other_share: float  # assumed for any other term

    def share_of_word(self, ways: Sequence[Way]) -> float:
        def share(terms: frozenset[str]) -> float:
            return 1 - math.prod([1 - self.shares.get(term, self.other_share) for term in terms])

        return min(1, sum(math.prod(map(share, way)) for way in ways))

    def share_of(self, match: Match) -> float:
        return max(math.prod(map(self.share_of_word, match)), 1e-9)


def statistics() -> Statistics:
    return _statistics(time.monotonic() // STATISTICS_SECONDS)


@lru_cache(maxsize=1)
def _statistics(_period: float) -> Statistics:
    """Read what autovacuum last found. Until it has run, every term counts as rare."""
    sql = """SELECT reltuples, most_common_elems::text::text[], most_common_elem_freqs FROM pg_class
        LEFT JOIN pg_stats ON tablename = relname AND attname = 'vector'
            AND schemaname::regnamespace = relnamespace
        WHERE oid = 'search_document'::regclass"""
    documents, terms, shares = fetch_all(sql)[0]
    known = dict(zip(terms or (), shares or (), strict=False))  # the last shares are a summary
    return Statistics(max(documents, 1), known, min(known.values(), default=0) / 10)


def plans(match: Match, limit: int, among: Restriction | None, *, in_order: bool) -> Iterator[Sql]:
    """Yield queries for the `place` and `names` of `limit` matches, which may be any or the first.

    Each but the last gives up early, so its answer counts only if it has `limit` rows.
    """
    known, among = statistics(), among if among and among.narrows else None
    share = known.share_of(match)
    wanted = limit / (among.share if among else 1)  # matches to meet, so that enough of them pass
    tested = min(wanted, known.documents * share)
    passes = among.condition("found.id", tested) if among else Sql("true")
    order = "ORDER BY place" if in_order else ""
    # A sorted search reads every candidate. Any other stops when it has enough.
    part = 1 if in_order else tested / (known.documents * share)
    cost, source = min(_sources(match, known, among, part), key=lambda pair: pair[0])

    # A common word is met sooner by reading the table. It may be much rarer than it seemed, so the
    # reading stops once it has cost as much as the index would.
    needed, test = 1.5 * wanted / share, _TERM * _size(match)
    by_row = (_ROW if in_order else _NEXT_ROW) + test
    by_place = math.inf
    if in_order and among and (candidates := among.candidates()):
        by_place = _NEXT_PLACE * (1 + candidates[0] / needed) + among.share * (_LOOKUP + test)
    rows = int(cost / min(by_row, by_place))
    if rows > needed and among and by_place < by_row:
        yield _filtering_first(match, limit, among.condition(_ID_AT_PLACE, needed), rows)
    elif rows > needed:
        yield Sql(
            f"""SELECT place, names FROM (
                    SELECT id, place, names, vector FROM search_document {order}
                    LIMIT (SELECT %s::bigint)
                ) AS found WHERE CASE WHEN {BY_GIN} THEN {passes.text} END
            {order} LIMIT {limit:d}""",
            [rows, written(match), *passes.parameters],
        )
    # A materialised query is planned to be read whole, which keeps the planner on the index, but it
    # runs only as far as it is read. With the sum, the index of places cannot give the order.
    yield Sql(
        f"""WITH found AS MATERIALIZED (
                SELECT id, place + 0 AS place, names FROM search_document WHERE {source.text})
        SELECT place, names FROM (SELECT * FROM found {order} OFFSET 0) AS found
        WHERE {passes.text} {order} LIMIT {limit:d}""",
        [*source.parameters, *passes.parameters],
    )


def _filtering_first(match: Match, limit: int, passes: Sql, rows: int) -> Sql:
    """Walk the index of places alone, and read only the documents that pass the filters."""
    names = f"SELECT names FROM search_document WHERE place = walk.place AND {BY_READING}"
    return Sql(
        f"""SELECT place, names FROM (
                SELECT place, CASE WHEN {passes.text} THEN ({names}) END AS names FROM (
                    SELECT place FROM search_document ORDER BY place LIMIT (SELECT %s::bigint)
                ) AS walk ORDER BY place OFFSET 0
            ) AS found WHERE names IS NOT NULL ORDER BY place LIMIT {limit:d}""",
        [*passes.parameters, written(match), rows],
    )


def _sources(
    match: Match, known: Statistics, among: Restriction | None, part: float
) -> Iterator[tuple[float, Sql]]:
    """Yield conditions that find the matches through an index, with the cost of reading `part`."""
    query, test = written(match), _TERM * _size(match)
    rarest = min(match, key=known.share_of_word)
    found = known.documents * known.share_of_word(rarest)
    matches = known.documents * known.share_of(match)
    yield found * (_POSTING + test) + matches * part * _ROW, Sql(BY_GIN, [query])

    terms = sorted({term for way in rarest for term in way[0]})
    scans = len(terms) * _SCAN + found * _POSTING
    each_term = f"SELECT quote_literal(value)::tsquery FROM ({each_of()}) AS terms"
    # GIN tests each candidate against every term of a query. Given an array, it scans once for
    # each term instead, which is many times as fast for a common word with fifty forms.
    by_term = f"vector @@ ANY(ARRAY({each_term}))"
    if len(match) == 1 and all(len(way) == 1 for way in rarest):
        yield scans + found * part * _ROW, Sql(by_term, [listed(terms)])
    else:
        both = Sql(f"{by_term} AND {BY_READING}", [listed(terms), query])
        yield scans + found * part * (_ROW + test), both

    if among and (candidates := among.candidates()):
        size, ids = candidates
        by_id = Sql(f"id = ANY(ARRAY({ids.text})) AND {BY_READING}", [*ids.parameters, query])
        yield size * (_LOOKUP + test) * max(part, 0.1), by_id


def _size(match: Match) -> int:
    return sum(len(terms) for ways in match for way in ways for terms in way)
