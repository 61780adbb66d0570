"""The trigram index on SQLite: an FTS5 table maintained by triggers (see also `repair.py`).

FTS5 writes a segment at the end of each statement, which would slow every order and import. So a
row's key first waits in a plain table, and rows are indexed `BATCH` at a time. Each row is either
waiting or indexed, and a search takes all that are waiting as candidates.
"""

# ruff: noqa: S608 (only the names of tables and columns go into the statements)

import re
from functools import reduce

from dallah.web.backoffice.lookup.indexes import Index, Spelling

BATCH = 64
MOST_NESTED_CALLS = 15  # in one SELECT, since the stack of SQLite's parser is short
RARE = "[\u0640\u064b-\u200c]"  # tatweel, and what comes after the Arabic alphabet


def creating(index: Index) -> list[str]:
    """A released migration runs these statements, so they cannot change."""
    name, table, key, columns, spelling, document = index
    waiting, watched = f"{name}_waiting", (key, document) if document else (key, *columns)
    changed = " OR ".join(f"old.{column} IS NOT new.{column}" for column in watched)
    due = f"WHERE {key} IN (SELECT id FROM {waiting} WHERE {_is_full(index)})"
    wait = f"""INSERT OR IGNORE INTO {waiting} VALUES (new.{key});
        {_adding(index, due + index.covers("AND"))};
        DELETE FROM {waiting} WHERE {_is_full(index)};"""
    indexed = f"WHERE old.{key} NOT IN {waiting}{index.covers('AND', 'old.')}"
    old = _folded(spelling, f"old.{key}", index.text("old."), indexed)
    covered = index.covers("WHEN", "new.")
    # In a damaged table two rows may share a key, and FTS5 breaks if it forgets what it never had.
    forget = f"""INSERT INTO {name} ({name}, rowid, text) SELECT 'delete', {old};
        DELETE FROM {waiting} WHERE id = old.{key}
            AND NOT EXISTS (SELECT 1 FROM {table} WHERE {key} = old.{key});"""
    return [
        f"""CREATE VIRTUAL TABLE {name} USING fts5(
            text, content='', tokenize='trigram', detail='none', columnsize=0)""",
        f"CREATE TABLE {waiting} (id INTEGER PRIMARY KEY)",
        _adding(index, index.covers("WHERE")),
        f"CREATE TRIGGER {name}_added AFTER INSERT ON {table}{covered} BEGIN {wait} END",
        f"CREATE TRIGGER {name}_removed AFTER DELETE ON {table} BEGIN {forget} END",
        f"""CREATE TRIGGER {name}_changed AFTER UPDATE OF {", ".join(watched)} ON {table}
            WHEN {changed} BEGIN {forget} {wait} END""",
    ]


def speeding_up(index: Index) -> list[str]:
    """Replace the trigger for new rows with one that indexes the same text in half the time.

    Each replacement copies the whole text, and most are of rare characters, so one test skips
    those. And a limit of 0 ends a query before it has opened anything, which a condition does not.
    """
    name, table, key, _columns, spelling, _document = index
    text, waiting = index.text(), f"{name}_waiting"
    pairs = [*((old, "") for old in spelling.dropped), *spelling.replaced.items()]
    usual = _replacing(text, [pair for pair in pairs if not re.fullmatch(RARE, pair[0])])
    whole = _folded(spelling, "0", text, "").removeprefix("id, ")
    return [
        f"DROP TRIGGER {name}_added",
        f"""CREATE TRIGGER {name}_added AFTER INSERT ON {table} BEGIN
        INSERT OR IGNORE INTO {waiting} VALUES (new.{key});
        INSERT INTO {name} (rowid, text)
            SELECT {key}, CASE WHEN {text} GLOB '*{RARE}*' THEN (SELECT {whole}) ELSE {usual} END
            FROM {table} WHERE {key} IN {waiting} ORDER BY 1
            LIMIT CASE WHEN {_is_full(index)} THEN -1 ELSE 0 END;
        DELETE FROM {waiting} WHERE {_is_full(index)};
        END""",
    ]


def trigger_names(index: Index) -> list[str]:
    return [f"{index.name}_{when}" for when in ("added", "removed", "changed")]


def dropping(index: Index) -> list[str]:
    triggers = [f"DROP TRIGGER IF EXISTS {name}" for name in trigger_names(index)]
    return [*triggers, f"DROP TABLE {index.name}", f"DROP TABLE {index.name}_waiting"]


def candidates(index: Index, column: str, choices: list[list[str]]) -> tuple[str, list[object]]:
    """Return SQL for the candidates' `column`, descending. The caller adds the LIMIT parameter."""
    quoted = (('"' + each.replace('"', '""') + '"' for each in choice) for choice in choices)
    match = " OR ".join(f"({' AND '.join(choice)})" for choice in quoted)
    keys = f"""SELECT rowid FROM {index.name} WHERE {index.name} MATCH %s
        UNION ALL SELECT id FROM {index.name}_waiting"""
    if column != index.key:
        keys = f"""SELECT DISTINCT +{column} FROM {index.table}
            WHERE {index.key} IN ({keys}) AND +{column} IS NOT NULL"""
    return f"{keys} ORDER BY 1 DESC LIMIT %s", [match]


def listing_trigrams(index: Index) -> str:
    """Return SQL that lets this connection use `counting_trigrams`. It stores nothing."""
    return f"""CREATE VIRTUAL TABLE IF NOT EXISTS temp.{index.name}_trigrams
        USING fts5vocab(main, {index.name}, instance)"""


def counting_trigrams(index: Index) -> str:
    """Return SQL that counts the rows of each trigram in a half-open range, up to a total."""
    return f"""SELECT term, count(*) FROM (SELECT term FROM {index.name}_trigrams
        WHERE term >= %s AND term < %s LIMIT %s) GROUP BY term"""


def _is_full(index: Index) -> str:
    """Few rows have a `document`, so they do not wait, which spares every search checking them."""
    return f"(SELECT count(*) FROM {index.name}_waiting) >= {1 if index.document else BATCH}"


def _adding(index: Index, where: str) -> str:
    rows = _folded(index.spelling, index.key, index.text(), f"FROM {index.table} {where}")
    return f"INSERT INTO {index.name} (rowid, text) SELECT {rows} ORDER BY id"


def _folded(spelling: Spelling, key: str, text: str, source: str) -> str:
    """What follows SELECT to give `key` as `id`, and `text` in the index's spelling."""
    steps = [
        pairs[at : at + MOST_NESTED_CALLS]
        for pairs in ([(old, "") for old in spelling.dropped], list(spelling.replaced.items()))
        for at in range(0, len(pairs), MOST_NESTED_CALLS)
    ]
    rows = f"SELECT {key} AS id, {_replacing(text, steps[0])} AS bare {source}"
    for step in steps[1:-1]:
        rows = f"SELECT id, {_replacing('bare', step)} AS bare FROM ({rows})"
    return f"id, {_replacing('bare', steps[-1])} FROM ({rows})"


def _replacing(text: str, pairs: list[tuple[str, str]]) -> str:
    return reduce(lambda sql, pair: f"replace({sql}, '{pair[0]}', '{pair[1]}')", pairs, text)
