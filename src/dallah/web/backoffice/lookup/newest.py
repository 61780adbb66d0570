"""The newest rows that meet a condition. An index only proposes rows; the condition decides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db import connections
from django.db.models import Case, Q, QuerySet, When

from dallah.web.backoffice.lookup import on_postgresql, on_sqlite
from dallah.web.backoffice.lookup.trigrams import Index, trigrams_of

LANGUAGES = {"sqlite": on_sqlite, "postgresql": on_postgresql}
MOST_CANDIDATES = 30_000  # beyond that the search is so wide that reading the table is no slower
GLANCE = 2000  # rows


class Clue(NamedTuple):
    """A row that is sought has, in `index`, all the parts of one of `choices`."""

    index: Index
    choices: Sequence[tuple[str, ...]]
    column: str = ""  # which holds the sought row's key, if the index is another table's


class Search(NamedTuple):
    condition: Q
    clues: Sequence[Clue] = ()  # every row that meets it is found by one of these, if any
    keys: Sequence[int] = ()  # or has one of these keys

    def within(self, condition: Q) -> "Search":
        return self._replace(condition=self.condition & condition)


def newest(rows: QuerySet[Any], key: str, search: Search, most: int, *, of: str = "") -> list[Any]:
    """The first `most` different values of the column `of`, or of `key`, by falling `key`."""
    rows = rows.order_by(f"-{key}")
    plain = rows.filter(search.condition).values_list(of or key, flat=True)
    choices = (choice for clue in search.clues for choice in clue.choices)
    if not search.clues or not all(map(trigrams_of, choices)):
        return _different(plain, most)
    # Wrapped, so that no part of it tempts the planner away from the candidates' keys.
    wrapped = Case(When(search.condition, then=True), default=False)
    checked = rows.filter(wrapped).values_list(of or key, flat=True)
    if connections[rows.db].vendor == "postgresql":
        # GIN gives all its matches at once, so a common word is quicker found among the newest.
        floor = rows.values_list(key, flat=True)[GLANCE : GLANCE + 1].first()
        found = _different(checked.filter(**{f"{key}__gt": floor or 0}), most)
        if floor is None or len(found) == most:
            return found
    count = most + on_sqlite.BATCH
    while count <= MOST_CANDIDATES:
        keys = _candidates(search, count, rows.db)
        found = _different(checked.filter(**{f"{key}__in": keys}), most)
        if len(found) == most or len(keys) < count:
            return found
        count *= 4
    return _different(plain, most)


def _different(values: QuerySet[Any, Any], most: int) -> list[Any]:
    count = most
    while True:
        taken = list(values[:count])
        if len(found := list(dict.fromkeys(taken))) >= most or len(taken) < count:
            return found[:most]
        count *= 2


def _candidates(search: Search, count: int, alias: str) -> list[int]:
    keys, database = set(search.keys), connections[alias]
    with database.cursor() as cursor:
        for index, choices, column in search.clues:
            trigrams = [trigrams_of(choice) for choice in choices]
            sql, given = LANGUAGES[database.vendor].candidates(index, column or index.key, trigrams)
            cursor.execute(sql, [*given, count])
            keys.update(key for (key,) in cursor.fetchall())
    return sorted(keys, reverse=True)[:count]
