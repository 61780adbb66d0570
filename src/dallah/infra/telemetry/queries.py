"""Times every SQL statement, and collects the slow ones of requests, without their parameters."""

import re
import threading
from collections.abc import Callable
from functools import lru_cache
from time import perf_counter
from typing import Any

from django.db import connections
from django.db.backends.signals import connection_created

from dallah.capacity.health.measures import Query, by_statement
from dallah.capacity.sql_text import shortened, without_literals
from dallah.infra.metrics import meters
from dallah.infra.telemetry import tracing
from dallah.infra.telemetry.request_context import current

SLOW_SECONDS = 0.025
MOST_WATCHED = 100
LONGEST_SQL = 20_000  # a bulk insert is identified by its beginning
_CONTROL = ("BEGIN", "COMMIT", "RELEASE", "ROLLBACK", "SAVEPOINT", "PRAGMA", "SET", "…")

# Once a statement has been slow, all its later runs are counted. So one that was slow only by
# chance, or has since been fixed, shows a low mean.
_watched: dict[str, Query] = {}
_lock = threading.Lock()


def time_queries() -> None:
    connection_created.connect(_install)
    for connection in connections.all(initialized_only=True):
        _install(connection)


def take_slow_queries() -> list[Query]:
    """Return this process's slow queries since the last call, and reset their counts."""
    with _lock:
        ran = {sql: query for sql, query in _watched.items() if query.runs}
        if len(_watched) >= MOST_WATCHED:
            for sql in [sql for sql in _watched if sql not in ran or ran[sql].mean < SLOW_SECONDS]:
                del _watched[sql]
        for sql in _watched:
            _watched[sql] = Query("", "", 0, 0, 0)
    named = (query._replace(statement=statement_of(sql)) for sql, query in ran.items())
    return by_statement([query for query in named if not query.statement.startswith(_CONTROL)])


@lru_cache(maxsize=256)
def statement_of(sql: str) -> str:
    text = without_literals(re.sub(r"%(?:\(\w+\))?s", "0", sql))
    return shortened(re.sub(r'"(\w+)"', r"\1", text))


def _install(connection: Any, **_: Any) -> None:
    if _timed not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _timed)  # `execute_wrapper` pops from the end


def _timed(execute: Callable[..., Any], sql: Any, params: Any, many: bool, context: Any) -> Any:
    database, began = context["connection"], perf_counter()
    try:
        if not tracing.is_recording():
            return execute(sql, params, many, context)
        statement = statement_of(str(sql)[:LONGEST_SQL])
        about = {
            "db.system.name": database.vendor,
            "db.query.text": statement,
            "dallah.database": database.alias,
        }
        with tracing.span(statement.lstrip("(").partition(" ")[0].upper() or "SQL", about):
            began = perf_counter()
            return execute(sql, params, many, context)
    finally:
        _note(sql, database.alias, perf_counter() - began)


def _note(sql: Any, alias: str, seconds: float) -> None:
    cause = current.get()
    if cause is None or cause.job:
        meters.observe((meters.QUERY, alias, "background"), seconds)
    elif sql == "BEGIN IMMEDIATE":
        meters.observe((meters.WRITE_WAIT,), seconds)
    else:
        meters.observe((meters.QUERY, alias, "request"), seconds)
        sql = str(sql)[:LONGEST_SQL]
        if sql in _watched or (seconds >= SLOW_SECONDS and len(_watched) < MOST_WATCHED):
            with _lock:
                _, route, runs, spent, longest, _ = _watched.get(sql) or Query("", "", 0, 0, 0)
                route = cause.route if seconds >= longest else route
                _watched[sql] = Query("", route, runs + 1, spent + seconds, max(longest, seconds))
