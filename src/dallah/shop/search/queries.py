"""The search's hand-written SQL: the index, which is FTS5 or GIN, and the vocabulary."""

# ruff: noqa: S608 (only this package's own fragments and Django's go into the statements)

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.db.models import BooleanField, QuerySet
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
from dallah.shop.search.matches import Match, Restriction, Sql, is_met, written
from dallah.shop.search.postgresql_queries import BY_GIN, BY_READING, plans
from dallah.shop.search.terms import TEXT, id_in_sql

Terms = dict[str, int]  # each with the doubt of reading it as the stem that was asked for

_ID_IN_FTS = id_in_sql("search_index.rowid")
AFTER_ALL = "\U0010ffff"  # sorts after every letter


class IndexSize(NamedTuple):
    documents: int
    words: int  # rows of the vocabulary
    term_bytes: int  # of all the documents


def best_placed(match: Match, limit: int, among: Restriction | None = None) -> dict[int, str]:
    """Return the names of the first `limit` matching documents, keyed by their place."""
    for places in _plans(match, limit, among, in_order=True):
        sql = f"SELECT place, {_names()} FROM ({places.text}) AS met"
        found = fetch_all(sql, places.parameters, prepare=_is_plain(among))
        if len(found) == limit:
            break
    return dict(sorted(found))


def count(match: Match, up_to: int, among: Restriction | None = None) -> int:
    return survey(match, up_to, 0, among)[0]


def survey(
    match: Match, up_to: int, few: int, among: Restriction | None = None
) -> tuple[int, dict[int, str]]:
    """Return `count`, and also `best_placed` if there are at most `few`, in one index pass."""
    for places in _plans(match, up_to, among, in_order=False):
        sql = f"""WITH met AS ({places.text}) SELECT count(*), NULL FROM met
            UNION ALL SELECT place, {_names()} FROM met
            WHERE (SELECT count(*) FROM met) <= {few:d}"""
        found = fetch_all(sql, places.parameters, prepare=_is_plain(among))
        total = next(number for number, names in found if names is None)
        if total == up_to:
            break
    return total, dict(sorted(row for row in found if row[1] is not None))


def _plans(match: Match, limit: int, among: Restriction | None, *, in_order: bool) -> Iterable[Sql]:
    """Return queries for the places of `limit` matches, to try in turn until one has so many."""
    if not on_sqlite():
        return plans(match, limit, among, in_order=in_order)
    passes = Sql("true")
    if among and among.narrows:  # there may be far fewer matches than could be tested
        passes = among.condition(_ID_IN_FTS, limit / among.share / 2)
    sql = f"""SELECT rowid AS place FROM search_index
        WHERE search_index MATCH %s AND {passes.text} ORDER BY rowid LIMIT {limit:d}"""
    return [Sql(sql, [written(match), *passes.parameters])]


def _names() -> str:
    """Return the names of the document whose place is in the table `met`."""
    its_id = id_in_sql("met.place")
    return f"(SELECT names FROM search_document WHERE id = {its_id})" if on_sqlite() else "names"


def _is_plain(among: Restriction | None) -> bool:
    """True if the statement will recur. A filter's has the shopper's own numbers in it."""
    return not (among and among.narrows)


def terms_of(ids: Collection[int]) -> dict[int, set[str]]:
    sql = f"SELECT id, terms FROM search_document WHERE {is_in('id', 'bigint')}"
    return {pk: set(terms.split()) for pk, terms in fetch_among(sql, ids, prepare=True)}


def first_met(match: Match, ids: QuerySet[Any, int], limit: int) -> list[int]:
    """Return the first `limit` of the ordered `ids` that match, testing them one by one."""
    if on_sqlite():
        some = list(ids)
        terms = terms_of(some)
        return [pk for pk in some if is_met(match, terms.get(pk, set()))][:limit]
    listing, parameters = ids.query.sql_with_params()
    sql = f"""SELECT pk FROM ({listing}) AS walk (pk)
        WHERE (SELECT {BY_READING} FROM search_document WHERE id = walk.pk) LIMIT %s"""
    return [pk for (pk,) in fetch_all(sql, [*parameters, written(match), limit])]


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
        sql = f"SELECT unnest(ARRAY(SELECT id FROM search_document WHERE {BY_GIN}))"
    return RawSQL(sql, [written(match)])  # noqa: S611


def is_matching(match: Match) -> RawSQL:
    """Return a test of a product for SQLite. With the sign, it walks products and not matches."""
    ids = matching_ids(match)
    return RawSQL(f"+catalog_product.id IN ({ids.sql})", ids.params, BooleanField())  # noqa: S611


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
