"""Asking the index: the statements that differ between FTS5 and GIN."""

# ruff: noqa: S608 (only this package's own fragments and Django's go into the statements)

from collections.abc import Collection, Sequence
from typing import Any

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from dallah.shop.search.sql import listed, on_sqlite, rows
from dallah.shop.search.terms import LARGEST_ID

# One way to match a word of the query: some term of each of these sets.
Way = tuple[frozenset[str], ...]
# A document matches if it has one of the ways of every word.
Match = Sequence[Sequence[Way]]

_ID_IN_FTS = f"({LARGEST_ID} - (search_index.rowid & {LARGEST_ID}))"
_SEEN = "vector @@ %s::tsquery"
_UNSEEN = "vector @@ (SELECT %s::tsquery)"  # by the planner, which then uses GIN


def best_placed(match: Match, limit: int, among: QuerySet[Any] | None = None) -> dict[int, str]:
    """The names of the first documents that match, by their place."""
    condition, parameters = _is_among(among)
    if on_sqlite():
        sql = f"""SELECT place, names FROM search_index
            CROSS JOIN search_document ON id = {_ID_IN_FTS}
            WHERE search_index MATCH %s {condition} ORDER BY search_index.rowid LIMIT %s"""
    else:
        # For a common word, reading in order of place until there are enough beats GIN. But the
        # planner takes many rare terms for a common word, and would then read the whole table.
        simple = len(match) == 1 and _size(match) <= 4 and not condition
        test, order = (_SEEN, "place") if simple else (_UNSEEN, "place + 0")
        sql = f"""SELECT place, names FROM search_document
            WHERE {test} {condition} ORDER BY {order} LIMIT %s"""
    return dict(rows(sql, [_written(match), *parameters, limit]))


def count(match: Match, up_to: int, among: QuerySet[Any] | None = None) -> int:
    condition, parameters = _is_among(among)
    if on_sqlite():
        source = "search_index WHERE search_index MATCH %s"
    else:
        source = f"search_document WHERE {_UNSEEN}"
    sql = f"SELECT count(*) FROM (SELECT 1 FROM {source} {condition} LIMIT %s) AS some_matches"
    return int(rows(sql, [_written(match), *parameters, up_to])[0][0])


def matching_ids(match: Match) -> RawSQL:
    """For `pk__in`."""
    if on_sqlite():
        sql = f"SELECT {_ID_IN_FTS} FROM search_index WHERE search_index MATCH %s"
    else:
        sql = f"SELECT unnest(ARRAY(SELECT id FROM search_document WHERE {_UNSEEN}))"
    return RawSQL(sql, [_written(match)])  # noqa: S611


def unused(terms: Collection[str]) -> list[str]:
    if on_sqlite():
        sql = """SELECT value FROM json_each(%s) WHERE NOT EXISTS (
            SELECT 1 FROM search_index WHERE search_index MATCH '"' || value || '"')"""
    else:
        # Counted, since for EXISTS the planner would read the table, hoping for an early hit.
        sql = """SELECT value FROM json_array_elements_text(%s::json) WHERE 0 = (
            SELECT count(*) FROM search_document WHERE vector @@ quote_literal(value)::tsquery)"""
    return [term for (term,) in rows(sql, [listed(terms)])]


def _size(match: Match) -> int:
    return sum(len(terms) for ways in match for way in ways for terms in way)


def _is_among(among: QuerySet[Any] | None) -> tuple[str, Sequence[Any]]:
    if among is None or not among.query.has_filters():
        return "", ()
    document_id = _ID_IN_FTS if on_sqlite() else "search_document.id"
    one = among.filter(pk=RawSQL(document_id, [])).order_by().values("pk")  # noqa: S611
    sql, parameters = one.query.sql_with_params()
    return f"AND EXISTS ({sql})", parameters


def _written(match: Match) -> str:
    """Terms hold only letters, digits and our own marks, so quoting is all that they need."""
    quote, either, both = ('"', " OR ", " AND ") if on_sqlite() else ("'", " | ", " & ")

    def any_of(terms: frozenset[str]) -> str:
        return f"({either.join(quote + term + quote for term in sorted(terms))})"

    return both.join(
        f"({either.join(f'({both.join(map(any_of, way))})' for way in ways)})" for ways in match
    )
