"""The quickest way to name and write many rows on each database.

SQLite repeats one prepared statement. PostgreSQL takes the rows as one JSON value, since its
driver spends longer on thousands of parameters than the server does on storing them.
"""

# ruff: noqa: S608 (only the names of tables and columns go into the statements)

import json
from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction

Rows = Sequence[Sequence[Any]]


def among(sql: str, keys: list[Any], vendor: str) -> tuple[str, list[Any]]:
    """With one parameter for all of `IN {}`, so that the statement's text stays the same."""
    listed = json.dumps(keys, ensure_ascii=False)
    if vendor == "sqlite":
        return sql.replace("{}", "(SELECT value FROM json_each(%s))"), [listed]
    # Shown a long list, the planner weighs each value, and then reads the whole table.
    kind = "text" if isinstance(keys[0], str) else "bigint"
    hidden = f"= ANY(ARRAY(SELECT json_array_elements_text(%s::json)::{kind}))"
    return sql.replace("IN {}", hidden), [listed]


def insert(table: str, columns: Sequence[str], rows: Rows, then: str = "") -> list[Any]:
    """Returns what a RETURNING clause in `then` gives, on PostgreSQL only."""
    names = ",".join(columns)
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        if cursor.db.vendor == "sqlite":
            marks = ",".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {table} ({names}) VALUES ({marks}) {then}", rows)
            return []
        cursor.execute(
            f"INSERT INTO {table} ({names}) SELECT {names} FROM {_given(table)} {then}",
            [_as_json(columns, rows)],
        )
        return cursor.fetchall() if cursor.description else []


def insert_numbered(table: str, columns: Sequence[str], rows: Rows) -> Sequence[int]:
    """Returns the new rows' ids, in order."""
    if connection.vendor == "postgresql":
        return sorted(pk for (pk,) in insert(table, columns, rows, "RETURNING id"))
    # The transaction is the only writer, so the ids follow each other.
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        insert(table, columns, rows)
        cursor.execute("SELECT last_insert_rowid()")
        (last,) = cursor.fetchone()
    return range(last - len(rows) + 1, last + 1)


def update(table: str, columns: Sequence[str], rows: Rows) -> None:
    """Each row ends with its id."""
    with connection.cursor() as cursor:
        if cursor.db.vendor == "sqlite":
            assignments = ",".join(f"{column}=%s" for column in columns)
            cursor.executemany(f"UPDATE {table} SET {assignments} WHERE id=%s", rows)
            return
        assignments = ",".join(f"{column}=given.{column}" for column in columns)
        cursor.execute(
            f"UPDATE {table} SET {assignments} FROM {_given(table)} "
            f"WHERE {table}.id = given.id AND {table}.id = ANY(%s)",
            [_as_json([*columns, "id"], rows), [row[-1] for row in rows]],
        )


def _given(table: str) -> str:
    return f"json_populate_recordset(NULL::{table}, %s) given"


def _as_json(columns: Sequence[str], rows: Rows) -> str:
    names = [column.strip('"') for column in columns]
    objects = [dict(zip(names, row, strict=True)) for row in rows]
    return json.dumps(objects, ensure_ascii=False, default=str)
