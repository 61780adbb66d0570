"""Finds the newest rows that meet a condition, taking candidates from a trigram index."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connections
from django.db.models import Case, Q, QuerySet, When

from dallah.infra.statements import run
from dallah.web.backoffice.lookup import on_postgresql, on_sqlite
from dallah.web.backoffice.lookup.indexes import (
    Index,
    alternatives_of,
    single_letters,
    trigrams_ending,
    trigrams_of,
)

LANGUAGES = {"sqlite": on_sqlite, "postgresql": on_postgresql}
MOST_CANDIDATES = 30_000  # beyond that the search is so wide that reading the table is no slower
FEW = 2000  # rows, which are quicker to check one by one
GLANCE, FURTHER = 2000, 16  # rows, and how many times as far if that would be enough


class IndexLookup(NamedTuple):
    """An index lookup: a matching row has, in `source`, all the parts of one of `choices`."""

    source: Index
    choices: Sequence[tuple[str, ...]]
    column: str = ""  # which holds the sought row's key, if the index is another table's


class Search(NamedTuple):
    text: Q  # what was typed
    lookups: Sequence[IndexLookup] = ()  # every row that meets it is found by one of these, if any
    keys: Sequence[int] = ()  # or has one of these keys
    among: Q = Q()  # such as a list's tab

    @property
    def condition(self) -> Q:
        return self.among & self.text  # the cheaper test first

    def within(self, among: Q) -> "Search":
        return self._replace(among=among)


def newest(rows: QuerySet[Any], key: str, search: Search, most: int, *, of: str = "") -> list[Any]:
    """Return the first `most` distinct values of `of` (or `key`), in descending `key` order."""
    rows = rows.order_by(f"-{key}")
    plain = rows.filter(search.condition).values_list(of or key, flat=True)
    wanted = [(lookup, _trigram_sets(lookup, rows.db)) for lookup in search.lookups]
    if not wanted or not all(trigrams for _lookup, trigrams in wanted):
        return _different(plain, most)
    if _reads_every_candidate(search, rows.db) and _is_common(rows, key, search.text, most):
        return _different(plain, most)
    checked = rows.filter(_unplanned(search.condition)).values_list(of or key, flat=True)
    count = most + on_sqlite.BATCH
    while count <= MOST_CANDIDATES:
        keys = _candidates(wanted, search.keys, count, rows.db)
        found = _different(checked.filter(**{f"{key}__in": keys}), most)
        if len(found) == most or len(keys) < count:
            return found
        if search.among and count == most + on_sqlite.BATCH:  # a tab may have few rows to read
            few = list(rows.filter(search.among).order_by().values_list(key, flat=True)[: FEW + 1])
            if len(few) <= FEW:
                return _different(checked.filter(**{f"{key}__in": few}), most)
        count *= 4
    return _different(plain, most)


def _reads_every_candidate(search: Search, alias: str) -> bool:
    """FTS5 gives the newest first and stops, unless its rows have to be joined to others.

    Three letters rarely have enough candidates for that join to be worth avoiding.
    """
    joined = (choice for lookup in search.lookups if lookup.column for choice in lookup.choices)
    return connections[alias].vendor == "postgresql" or not all(map(trigrams_of, joined))


def _is_common(rows: QuerySet[Any], key: str, text: Q, most: int) -> bool:
    """True if the newest rows hold enough matches that scanning them beats reading the index."""
    for depth in (GLANCE, FURTHER * GLANCE):
        floor = rows.values_list(key, flat=True)[depth : depth + 1].first()
        if floor is None:  # the table is no longer than that
            return True
        count = len(rows.filter(_unplanned(text), **{f"{key}__gt": floor}).values(key)[:most])
        if count == most or FURTHER * count < most:
            break
    return count == most


def _unplanned(condition: Q) -> Case:
    """Wrap a condition in CASE, so that the planner uses the key's index and no other."""
    return Case(When(condition, then=True), default=False)


def _different(values: QuerySet[Any, Any], most: int) -> list[Any]:
    count = most + most // 4  # since some may be repeats, and asking again reads them all again
    while True:
        taken = list(values[:count])
        if len(found := list(dict.fromkeys(taken))) >= most or len(taken) < count:
            return found[:most]
        count *= 2


def _trigram_sets(lookup: IndexLookup, alias: str) -> list[list[str]]:
    """Return sets of trigrams, one of which every match has, or none if the index cannot help."""
    found = [
        alternatives_of(choice) or _with_letter(lookup.source, choice, alias)
        for choice in lookup.choices
    ]
    return [each for sets in found for each in sets] if all(found) else []


def _with_letter(index: Index, parts: tuple[str, ...], alias: str) -> list[list[str]]:
    """Look up a rare letter as every trigram in the index that begins with it.

    Reading the table soon finds a common one. PostgreSQL cannot list what its index holds.
    """
    database = connections[alias]
    for letter in single_letters(parts) if database.vendor == "sqlite" else ():
        run(on_sqlite.listing_trigrams(index), using=database)
        sql = on_sqlite.counting_trigrams(index)
        counts = dict(run(sql, letter, chr(ord(letter) + 1), MOST_CANDIDATES, using=database))
        if sum(counts.values()) < MOST_CANDIDATES:
            return [[trigram] for trigram in sorted({*counts, *trigrams_ending(letter)})]
    return []


def _candidates(
    wanted: list[tuple[IndexLookup, list[list[str]]]], known: Sequence[int], count: int, alias: str
) -> list[int]:
    keys, database = set(known), connections[alias]
    for (index, _choices, column), trigrams in wanted:
        sql, given = LANGUAGES[database.vendor].candidates(index, column or index.key, trigrams)
        keys.update(key for (key,) in run(sql, *given, count, using=database))
    return sorted(keys, reverse=True)[:count]
