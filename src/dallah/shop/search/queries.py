"""The search's hand-written SQL: the index, which is FTS5 or GIN, and the vocabulary."""

# ruff: noqa: S608 (only this package's own fragments and Django's go into the statements)

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from dallah.infra.database.sql import among as is_in
from dallah.infra.database.sql import (
    each_of,
    execute,
    fetch_all,
    fetch_among,
    listed,
    on_sqlite,
    open_cursor,
    table_of,
)
from dallah.shop.search.terms import LARGEST_ID, TEXT

# One way to match a word of the query: some term of each of these sets.
Way = tuple[frozenset[str], ...]
# A document matches if it has one of the ways of every word.
Match = Sequence[Sequence[Way]]
Terms = dict[str, int]  # each with the doubt of reading it as the stem that was asked for

_ID_IN_FTS = f"({LARGEST_ID} - (search_index.rowid & {LARGEST_ID}))"
# PostgreSQL's planner misjudges how common several terms are, by enough to read the whole table
# for a rare word. So the query is hidden from it, and a sample of the table picks the plan.
_BY_GIN = "vector @@ (SELECT %s::tsquery)"
_BY_READING = "CASE WHEN vector @@ (SELECT %s::tsquery) THEN true END"
AFTER_ALL = "\U0010ffff"  # sorts after every letter


class IndexSize(NamedTuple):
    documents: int
    words: int  # rows of the vocabulary
    term_bytes: int  # of all the documents


def best_placed(match: Match, limit: int, among: QuerySet[Any] | None = None) -> dict[int, str]:
    """Return the names of the first `limit` matching documents, keyed by their place."""
    condition, parameters = _is_among(among)
    asked = [_written(match), *parameters]
    if on_sqlite():
        sql = f"""SELECT place, names FROM search_index
            CROSS JOIN search_document ON id = {_ID_IN_FTS}
            WHERE search_index MATCH %s {condition} ORDER BY search_index.rowid LIMIT {limit:d}"""
    else:
        # The more matches must be met before the limit is reached, the longer GIN stays cheaper.
        common = 0.06 if condition or limit > 100 else 0.015
        sql, asked = _either_way("place, names", condition, asked, limit, common, in_order=True)
    return dict(fetch_all(sql, asked, prepare=not condition))


def count(match: Match, up_to: int, among: QuerySet[Any] | None = None) -> int:
    condition, parameters = _is_among(among)
    asked = [_written(match), *parameters]
    if on_sqlite():
        some = f"SELECT 1 FROM search_index WHERE search_index MATCH %s {condition} LIMIT {up_to:d}"
    else:
        some, asked = _either_way("1", condition, asked, up_to, 0.1)
    return int(fetch_all(f"SELECT count(*) FROM ({some}) AS some_matches", asked)[0][0])


def survey(
    match: Match, up_to: int, few: int, among: QuerySet[Any] | None = None
) -> tuple[int, dict[int, str]]:
    """Return `count`, and also `best_placed` if there are at most `few`, in one index pass."""
    condition, parameters = _is_among(among)
    asked = [_written(match), *parameters]
    if on_sqlite():
        some = f"""SELECT rowid AS place FROM search_index
            WHERE search_index MATCH %s {condition} LIMIT {up_to:d}"""
        named = f"""place, (SELECT names FROM search_document
            WHERE id = {LARGEST_ID} - (met.place & {LARGEST_ID}))"""
    else:
        named = "place, names"
        some, asked = _either_way(named, condition, asked, up_to, 0.1)
    sql = f"""WITH met AS ({some}) SELECT count(*), NULL FROM met
        UNION ALL SELECT {named} FROM met WHERE (SELECT count(*) FROM met) <= {few:d}"""
    found = fetch_all(sql, asked, prepare=not condition)
    total = next(number for number, names in found if names is None)
    return total, dict(sorted(row for row in found if row[1] is not None))


def _either_way(
    columns: str,
    condition: str,
    asked: list[Any],
    limit: int,
    common: float,
    *,
    in_order: bool = False,
) -> tuple[str, list[Any]]:
    """Build SQL that scans the table if over the share `common` matches, and else uses GIN.

    The numbers are inlined, because with parameters PostgreSQL would replan the statement every
    time.
    """
    by_index, by_sort = ("ORDER BY place", "ORDER BY sorted") if in_order else ("", "")
    sql = f"""WITH sample AS (
            SELECT count(*) FILTER (WHERE {_BY_READING}) > 2 + count(*) * {common:f} AS common
            FROM search_document TABLESAMPLE SYSTEM (0.25))
        (SELECT {columns} FROM search_document WHERE (SELECT common FROM sample)
            AND {_BY_READING} {condition} {by_index} LIMIT {limit:d})
        UNION ALL (SELECT {columns} FROM (
                SELECT id, place, names, place + 0 AS sorted FROM search_document
                WHERE NOT (SELECT common FROM sample) AND {_BY_GIN} {by_sort} OFFSET 0
            ) AS search_document WHERE true {condition} {by_sort} LIMIT {limit:d})"""
    return sql, [asked[0], *asked, *asked]


def terms_of(ids: Collection[int]) -> dict[int, set[str]]:
    sql = f"SELECT id, terms FROM search_document WHERE {is_in('id', 'bigint')}"
    return {pk: set(terms.split()) for pk, terms in fetch_among(sql, ids, prepare=True)}


def is_met(match: Match, terms: set[str]) -> bool:
    """True if a document with these terms matches. It mirrors the index's logic in Python."""
    return all(any(not any(map(terms.isdisjoint, way)) for way in ways) for ways in match)


def first_met(match: Match, ids: QuerySet[Any, int], limit: int) -> list[int]:
    """Return the first `limit` of the ordered `ids` that match, testing them one by one."""
    if on_sqlite():
        some = list(ids)
        terms = terms_of(some)
        return [pk for pk in some if is_met(match, terms.get(pk, set()))][:limit]
    listing, parameters = ids.query.sql_with_params()
    sql = f"""SELECT pk FROM ({listing}) AS walk (pk)
        WHERE (SELECT {_BY_READING} FROM search_document WHERE id = walk.pk) LIMIT %s"""
    return [pk for (pk,) in fetch_all(sql, [*parameters, _written(match), limit])]


def with_term(term: str) -> list[int]:
    """Return the ids of the documents that contain a rare term, such as a SKU."""
    match = matching_ids([[(frozenset([term]),)]])
    return sorted(
        document_id for (document_id,) in fetch_all(match.sql, match.params, prepare=True)
    )


def matching_ids(match: Match) -> RawSQL:
    """Return a subquery of the matching ids, for `pk__in`."""
    if on_sqlite():
        sql = f"SELECT {_ID_IN_FTS} FROM search_index WHERE search_index MATCH %s"
    else:
        sql = f"SELECT unnest(ARRAY(SELECT id FROM search_document WHERE {_BY_GIN}))"
    return RawSQL(sql, [_written(match)])  # noqa: S611


def unused(terms: Collection[str]) -> list[str]:
    if on_sqlite():
        sql = """SELECT value FROM json_each(%s) WHERE NOT EXISTS (
            SELECT 1 FROM search_index WHERE search_index MATCH '"' || value || '"')"""
    else:
        # Counted, since for EXISTS the planner would read the table, hoping for an early hit.
        sql = """SELECT value FROM json_array_elements_text(%s::json) WHERE 0 = (
            SELECT count(*) FROM search_document WHERE vector @@ quote_literal(value)::tsquery)"""
    return [term for (term,) in fetch_all(sql, [listed(terms)])]


def listed_ids(ids: Iterable[int]) -> RawSQL:
    """Return `ids` for `pk__in` as one parameter, since there may be thousands."""
    return RawSQL(each_of("bigint"), [listed(ids)])  # noqa: S611


def delete_documents(places: Collection[int]) -> None:
    execute(f"DELETE FROM search_document WHERE {is_in('place', 'bigint')}", [listed(places)])


def merge_segments(pages: int, *, begin: bool) -> bool:
    """Do some pages' work towards merging FTS5's segments into one. False if none was left."""
    with open_cursor() as cursor:
        before = cursor.execute("SELECT total_changes()").fetchone()[0]
        command = "INSERT INTO search_index (search_index, rank) VALUES ('merge', %s)"
        cursor.execute(command, [-pages if begin else pages])
        return bool(cursor.execute("SELECT total_changes()").fetchone()[0] - before > 1)


def synonym_pairs(keys: Collection[str]) -> list[tuple[str, str]]:
    """Pair each of `keys` with every other key of its groups."""
    sql = f"""SELECT own.key, other.key FROM search_synonymkey own JOIN search_synonymkey other
        ON other.group_id = own.group_id AND other.id != own.id WHERE {is_in("own.key")}"""
    return fetch_among(sql, keys, prepare=True)


def words_with_stems(stems: Collection[str]) -> list[tuple[str, str, int]]:
    sql = f"SELECT stem, term, doubt FROM search_word WHERE {is_in('stem')}"
    return fetch_among(sql, stems, prepare=True)


def words_starting(
    start: str, most_doubt: int, limit: int, *, names_only: bool
) -> list[tuple[str, str]]:
    """Return stems with their terms: those of products' names first, and then the shortest."""
    in_text = f"substr(term, 1, 1) = '{TEXT}'"
    sql = f"""SELECT stem, term FROM search_word
        WHERE stem > %s AND stem < %s AND doubt <= {most_doubt:d}
        {f"AND NOT {in_text}" if names_only else ""}
        ORDER BY {in_text}, length(stem), stem, term LIMIT {limit:d}"""
    return fetch_all(sql, [start, start + AFTER_ALL], prepare=True)


def stems_starting(start: str, shortest: int, longest: int) -> list[str]:
    sql = """SELECT DISTINCT stem FROM search_word
        WHERE stem > %s AND stem < %s AND length(stem) BETWEEN %s AND %s"""
    return [stem for (stem,) in fetch_all(sql, [start, start + AFTER_ALL, shortest, longest])]


def is_within(largest: IndexSize) -> bool:
    """True if the whole index is no larger. It stops reading soon after a limit is passed."""
    length = "length(CAST(terms AS blob))" if on_sqlite() else "octet_length(terms)"
    sql = f"""SELECT CASE
        WHEN EXISTS (SELECT 1 FROM search_document LIMIT 1 OFFSET {largest.documents:d}) THEN false
        WHEN EXISTS (SELECT 1 FROM search_word LIMIT 1 OFFSET {largest.words:d}) THEN false
        ELSE (SELECT coalesce(sum({length}), 0) FROM search_document) <= {largest.term_bytes:d}
        END"""
    return bool(_from_primary(sql)[0][0])


def all_documents() -> list[tuple[int, str, str]]:
    return _from_primary("SELECT place, names, terms FROM search_document ORDER BY place")


def all_stems() -> list[tuple[str, str]]:
    """Return each stem with its terms, which spaces separate. A term follows its doubt's digit."""
    joined = "group_concat" if on_sqlite() else "string_agg"
    return _from_primary(f"SELECT stem, {joined}(doubt || term, ' ') FROM search_word GROUP BY 1")


def all_synonym_keys() -> list[str]:
    return [key for (key,) in _from_primary("SELECT key FROM search_synonymkey")]


def _from_primary(sql: str) -> list[Any]:
    """What outlives a request is never read from a replica, which may lack a purged write."""
    with open_cursor() as cursor:
        cursor.execute(sql)
        return list(cursor.fetchall())


def unknown_terms(terms: Collection[str]) -> list[str]:
    sql = f"""SELECT value FROM ({each_of()}) AS given
        WHERE (SELECT 1 FROM search_word WHERE term = value LIMIT 1) IS NULL"""
    return [term for (term,) in fetch_among(sql, sorted(terms))]


def insert_words(words: Sequence[tuple[str, str, int]]) -> None:
    """Store each stem, term and doubt. An import has too many of them to make a model of each."""
    values = table_of("text", "text", "smallint")
    execute(f"INSERT INTO search_word (stem, term, doubt) {values}", [listed(words)])


def delete_words(terms: Collection[str]) -> None:
    execute(f"DELETE FROM search_word WHERE {is_in('term')}", [listed(terms)])


@lru_cache(maxsize=4)  # by identity: one search asks several times, and compiling is slow
def _is_among(among: QuerySet[Any] | None) -> tuple[str, Sequence[Any]]:
    if among is None or not among.query.has_filters():
        return "", ()
    its = RawSQL(_ID_IN_FTS if on_sqlite() else "search_document.id", [])  # noqa: S611
    # Given a range, SQLite reads a narrow index. Given one id, it reads the whole row.
    one = among.filter(pk__gte=its, pk__lte=its) if on_sqlite() else among.filter(pk=its)
    one = one.order_by().values("pk")
    sql, parameters = one.query.sql_with_params()
    # As a value, so that PostgreSQL makes no join of it, and tests rows only until it has enough.
    return f"AND ({sql}) IS NOT NULL", parameters


def _written(match: Match) -> str:
    """Write a match as an FTS5 query or a tsquery. Terms hold no quotes, so need no escaping."""
    quote, either, both = ('"', " OR ", " AND ") if on_sqlite() else ("'", " | ", " & ")

    def any_of(terms: frozenset[str]) -> str:
        return f"({either.join(quote + term + quote for term in sorted(terms))})"

    return both.join(
        f"({either.join(f'({both.join(map(any_of, way))})' for way in ways)})" for ways in match
    )
