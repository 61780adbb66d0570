"""Running hand-written SQL, and the fragments of it that differ between the two databases.

The ORM takes several times as long to compile a statement as the database takes to run it. So the
shopper's path, the job worker and imports use plain SQL, which each package keeps in its
`queries.py`. `rows` turns the results into models.
"""

# ruff: noqa: S608 (only type names go into the fragments)

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connection, connections

from dallah.infra.database.replicas import read_alias

_KEYS_AT_ONCE = 5000


class Result(NamedTuple):
    rows: list[Any]
    changed: int  # how many rows the statement wrote or found


@cache
def on_sqlite() -> bool:
    return connection.vendor == "sqlite"


@cache
def has_returning() -> bool:
    """Whether a write can return its rows, as on SQLite since 3.35."""
    return bool(connection.features.can_return_columns_from_insert)


def open_cursor() -> Any:
    return connections[DEFAULT_DB_ALIAS].cursor()


def fetch_all(sql: str, parameters: Sequence[Any] = (), *, prepare: bool = False) -> list[Any]:
    """Run a query on the database that the ORM would read, and return the driver's own rows.

    With `prepare`, PostgreSQL keeps the plan of a statement that recurs.
    """
    return _rows(read_alias(), sql, parameters, prepare)


def execute_returning(sql: str, parameters: Sequence[Any], *, prepare: bool = False) -> list[Any]:
    """Run a write on the primary, and return the rows of its RETURNING clause."""
    return _rows(DEFAULT_DB_ALIAS, sql, parameters, prepare)


def _rows(alias: str, sql: str, parameters: Sequence[Any], prepare: bool) -> list[Any]:
    database: Any = connections[alias]
    if prepare and not on_sqlite():
        result: Result = database.run_repeated(sql, parameters)
        return result.rows
    with database.cursor() as cursor:
        cursor.execute(sql, parameters)
        found: list[Any] = cursor.fetchall()
        return found


def fetch_among(sql: str, keys: Iterable[Any], *, prepare: bool = False) -> list[Any]:
    """Run a query whose one parameter is that of `among`. With no keys, nothing is run."""
    wanted, found = [key for key in keys if key is not None], []
    for start in range(0, len(wanted), _KEYS_AT_ONCE):
        found += fetch_all(sql, [listed(wanted[start : start + _KEYS_AT_ONCE])], prepare=prepare)
    return found


def execute(sql: str, parameters: Sequence[Any], *, prepare: bool = False) -> int:
    """Run a write on the primary, and return how many rows it changed."""
    database: Any = connections[DEFAULT_DB_ALIAS]
    if prepare and not on_sqlite():
        return int(database.run_repeated(sql, parameters).changed)
    with database.cursor() as cursor:
        cursor.execute(sql, parameters)
        return int(cursor.rowcount)


def listed(values: Iterable[object]) -> str:
    """Pack a list into one parameter, so that a statement's text is the same for any length."""
    return json.dumps(list(values), ensure_ascii=False)


def each_of(kind: str = "text") -> str:
    """Return a query that unpacks a `listed` parameter into the column `value`."""
    if on_sqlite():
        return "SELECT value FROM json_each(%s)"
    return f"SELECT json_array_elements_text(%s::json)::{kind} AS value"


def among(column: str, kind: str = "text") -> str:
    """Return the condition that `column` is one of the values of a `listed` parameter."""
    if on_sqlite():
        return f"{column} IN ({each_of()})"
    # Shown the list itself, the planner would weigh each value, and then read the whole table.
    return f"{column} = ANY(ARRAY({each_of(kind)}))"


def table_of(*kinds: str) -> str:
    """Return a query that unpacks a `listed` parameter of rows, in their order."""
    if on_sqlite():
        columns = (f"json_extract(value, '$[{at}]')" for at in range(len(kinds)))
        return f"SELECT {', '.join(columns)} FROM json_each(%s) WHERE true"
    columns = (f"(value ->> {at})::{kind}" for at, kind in enumerate(kinds))
    return f"SELECT {', '.join(columns)} FROM jsonb_array_elements(%s::jsonb)"


def json_rows(columns: str) -> str:
    """Return an aggregate that packs a subquery's rows into JSON text, in no particular order."""
    if on_sqlite():
        return f"json_group_array(json_array({columns}))"
    return f"coalesce(json_agg(json_build_array({columns}))::text, '[]')"
