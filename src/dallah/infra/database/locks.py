"""Named locks that last until the transaction ends.

To rule out deadlocks, a transaction takes what it needs in this order: named locks, then
rows that it edits, then stock rows by ascending id, then the invoice counter.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction

from dallah.infra.database.sql import execute, on_sqlite
from dallah.infra.database.time_limits import Limits, current_limits


def lock_number(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


def lock(name: str, *, shared: bool = False) -> None:
    """Wait for other transactions that hold `name`; shared holders do not wait for each other.

    On SQLite there is nothing to do, since a transaction already is the only writer.
    """
    _lock([name], "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock")


def lock_all(*names: str) -> None:
    """As `lock` for each name in turn, but in one statement."""
    _lock(names, "pg_advisory_xact_lock")


@contextmanager
def atomic_with_locks(*, shared: str, exclusive: str) -> Iterator[None]:
    """As `transaction.atomic` and then `lock` twice, with two round trips fewer to PostgreSQL.

    The statement that takes the locks also sets the time limits of a new transaction.
    """
    if on_sqlite():
        with transaction.atomic():
            yield
        return
    database: Any = connections[DEFAULT_DB_ALIAS]
    sql = _limits_then_locks(None if database.in_atomic_block else current_limits())
    database.sets_time_limits = False
    try:
        with transaction.atomic():
            database.sets_time_limits = True  # hooks may begin transactions after the commit
            execute(sql, [lock_number(shared), lock_number(exclusive)], prepare=True)
            yield
    finally:
        database.sets_time_limits = True


@cache
def _limits_then_locks(limits: Limits | None) -> str:
    """A wait for a lock obeys the `lock_timeout` that an earlier column has just set."""
    settings = limits.as_settings() if limits else {}
    calls = [f"set_config('{name}', '{value}', true)" for name, value in settings.items()]
    calls += ["pg_advisory_xact_lock_shared(%s)", "pg_advisory_xact_lock(%s)"]
    return f"SELECT {', '.join(calls)}"


def _lock(names: Sequence[str], function: str) -> None:
    if not connection.in_atomic_block:
        raise RuntimeError("A lock needs a transaction.")
    if connection.vendor == "postgresql":
        calls = ", ".join([f"{function}(%s)"] * len(names))
        execute(f"SELECT {calls}", [lock_number(name) for name in names], prepare=len(names) <= 2)
