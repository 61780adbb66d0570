"""Sends several writes to PostgreSQL as one statement, by data-modifying `WITH` clauses.

A round trip costs both sides more CPU than a small insert does, and an order makes seven such
writes. SQLite has no round trips, so there each write runs at once.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Model

from dallah.infra.database.rows import mark_as_stored
from dallah.infra.database.sql import execute, on_sqlite
from dallah.infra.database.writes import insert, insert_statement


class _Deferred(NamedTuple):
    rows: dict[type[Model], list[Model]]
    statements: list[tuple[str, Sequence[Any]]]


_deferred: ContextVar[_Deferred | None] = ContextVar("deferred_writes", default=None)


@contextmanager
def combine_writes() -> Iterator[None]:
    """Hold back this module's writes until the block ends. An exception discards them.

    Use it in a transaction. The writes run in no particular order and do not see each other, and
    nothing in the block can read them, or undo them by a savepoint.
    """
    if on_sqlite() or not connection.can_combine_writes():  # type: ignore[attr-defined]
        yield
        return
    deferred = _Deferred({}, [])
    token = _deferred.set(deferred)
    try:
        yield
    finally:
        _deferred.reset(token)
    if statements := [*map(insert_statement, deferred.rows.values()), *deferred.statements]:
        clauses = ", ".join(f"write_{at} AS ({sql})" for at, (sql, _) in enumerate(statements))
        parameters = [value for _, values in statements for value in values]
        execute(f"WITH {clauses} SELECT", parameters, prepare=True)
    for rows in deferred.rows.values():
        mark_as_stored(rows)


def insert_or_defer(rows: Sequence[Model]) -> None:
    """As `writes.insert`, except that a deferred row is never told its automatic id."""
    deferred = _deferred.get()
    if deferred and rows:
        deferred.rows.setdefault(type(rows[0]), []).extend(rows)
    else:
        insert(rows)


def execute_or_defer(sql: str, parameters: Sequence[Any]) -> None:
    if deferred := _deferred.get():
        deferred.statements.append((sql, parameters))
    else:
        execute(sql, parameters, prepare=True)
