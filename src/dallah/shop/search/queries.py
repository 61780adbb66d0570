"""The one query that differs between the databases."""

from collections.abc import Sequence

from django.db import connection

from dallah.shop.search.analyser import matches_as_prefix

# Matches in names are fetched apart, so that descriptions cannot crowd them out of the limit.
_SQLITE = """
    SELECT id, names FROM search_document WHERE id IN (
        SELECT rowid FROM (
            SELECT rowid FROM search_index WHERE names MATCH %s ORDER BY rowid DESC LIMIT %s
        ) UNION SELECT rowid FROM (
            SELECT rowid FROM search_index WHERE terms MATCH %s ORDER BY rowid DESC LIMIT %s
        )
    )
"""
_POSTGRESQL = """
    (SELECT id, names FROM search_document
     WHERE array_to_tsvector(string_to_array(names, ' ')) @@ %s::tsquery ORDER BY id DESC LIMIT %s)
    UNION
    (SELECT id, names FROM search_document
     WHERE array_to_tsvector(string_to_array(terms, ' ')) @@ %s::tsquery ORDER BY id DESC LIMIT %s)
"""


def candidates(words: Sequence[Sequence[str]], code: str, limit: int) -> list[tuple[int, str]]:
    """Id and names of the documents that have `code`, or some reading of every word.

    Terms hold only letters and digits, so quoting them is all the escaping they need.
    """
    if connection.vendor == "sqlite":
        sql, whole, prefix, either, both = _SQLITE, '"{}"', '"{}"*', " OR ", " AND "
    else:
        sql, whole, prefix, either, both = _POSTGRESQL, "'{}'", "'{}':*", " | ", " & "
    groups = (
        either.join((prefix if matches_as_prefix(term) else whole).format(term) for term in terms)
        for terms in words
    )
    every_word = both.join(f"({group})" for group in groups)
    match = f"({every_word}){either}{whole.format(code)}"
    with connection.cursor() as cursor:
        cursor.execute(sql, [match, limit, match, limit])
        return list(cursor.fetchall())
