"""The catalog's own words, against which every guess about a query is checked.

They are read from the database for each search, so no process keeps a copy that could be stale.
"""

# ruff: noqa: S608 (only this package's own fragments go into the statements)

from collections.abc import Collection, Iterable

from dallah.infra.database.lists import among, listed, on_sqlite, table_of
from dallah.infra.database.locks import lock
from dallah.infra.database.reading import rows
from dallah.shop.search.analyser import fold
from dallah.shop.search.clitics import stems_of
from dallah.shop.search.queries import unused
from dallah.shop.search.terms import TEXT

MOST_COMPLETIONS = 80
_AFTER_ALL = "\U0010ffff"

Terms = dict[str, int]  # each with the doubt of reading it as the stem that was asked for


class Vocabulary:
    """Remembers, for one search, what it has looked up."""

    def __init__(self) -> None:
        self._known: dict[str, Terms] = {}
        self._asked: set[str] = set()

    def load(self, stems: Iterable[str]) -> None:
        if new := set(stems) - self._asked:
            self._asked |= new
            sql = f"SELECT stem, term, doubt FROM search_word WHERE {among('stem')}"
            for stem, term, doubt in rows(sql, [listed(new)], often=True):
                self._known.setdefault(stem, {})[term] = doubt

    def terms(self, stem: str) -> Terms:
        """The words that can be read as `stem`, which must have been loaded."""
        return self._known.get(stem, {})

    def completions(self, start: str, *, names_only: bool) -> list[tuple[str, str]]:
        """Stems that begin so, with their terms: those of names first, then the shortest."""
        in_text = f"substr(term, 1, 1) = '{TEXT}'"
        most_doubt = 2 if len(start) > 3 else 1  # a few letters fit inside too many words
        sql = f"""SELECT stem, term FROM search_word
            WHERE stem > %s AND stem < %s AND doubt <= {most_doubt}
            {f"AND NOT {in_text}" if names_only else ""}
            ORDER BY {in_text}, length(stem), stem, term LIMIT {MOST_COMPLETIONS}"""
        return rows(sql, [start, start + _AFTER_ALL], often=True)

    def similar_in_length(self, word: str) -> list[str]:
        """Stems with the same two first letters, and at most two letters more or fewer."""
        sql = """SELECT DISTINCT stem FROM search_word
            WHERE stem > %s AND stem < %s AND length(stem) BETWEEN %s AND %s"""
        found = rows(sql, [word[:2], word[:2] + _AFTER_ALL, len(word) - 2, len(word) + 2])
        return [stem for (stem,) in found]


def learn(terms: Collection[str], *, afresh: bool) -> None:
    """`afresh` replaces the readings that an earlier analyser gave them."""
    if afresh:
        _drop(terms)
    each = "json_each(%s)" if on_sqlite() else "json_array_elements_text(%s::json)"
    sql = f"""SELECT value FROM {each}
        WHERE (SELECT 1 FROM search_word WHERE term = value LIMIT 1) IS NULL"""
    new = [term for (term,) in rows(sql, [listed(sorted(terms))])]
    readings = sorted(
        (stem, term, doubt)
        for term in new
        for stem, doubt in stems_of(fold(term.removeprefix(TEXT))).items()
    )
    if readings:
        values = table_of("text", "text", "smallint")
        rows(f"INSERT INTO search_word (stem, term, doubt) {values}", [listed(readings)])


def forget(terms: Collection[str]) -> None:
    """Drop those of `terms` that no document has any more."""
    lock("search")
    if gone := unused(terms):
        _drop(gone)


def _drop(terms: Collection[str]) -> None:
    rows(f"DELETE FROM search_word WHERE {among('term')}", [listed(terms)])
