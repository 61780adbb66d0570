"""Named locks that last until the transaction ends.

To rule out deadlocks, a transaction takes what it needs in this order: named locks, then
rows that it edits, then stock rows by ascending id, then the invoice counter.
"""

from collections.abc import Sequence
from hashlib import blake2b

from django.db import connection

from dallah.infra.database.sql import execute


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


def _lock(names: Sequence[str], function: str) -> None:
    if not connection.in_atomic_block:
        raise RuntimeError("A lock needs a transaction.")
    if connection.vendor == "postgresql":
        calls = ", ".join([f"{function}(%s)"] * len(names))
        execute(f"SELECT {calls}", [lock_number(name) for name in names], prepare=len(names) <= 2)
