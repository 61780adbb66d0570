"""Runs a transaction's large inserts in another thread, while the caller builds the next rows.

SQLite works inside this process, and releases the GIL while it does. So on two cores, a bulk write
holds the one writer for the longer of its SQL and its Python, instead of for their sum.
"""

import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, ContextVar
from typing import Any

from django.db import connection

from dallah.infra.database.sql import fetch_all, on_sqlite

_SERIALIZED = 3  # the `sqlite3.threadsafety` at which threads may share a connection
# The thread needs the GIL a few times to start each statement, and by default waits 5 ms for it.
_SWITCH_SECONDS = 0.0001


class BackgroundWrites:
    """Statements that run one after another, in the order in which they were submitted."""

    def __init__(self, thread: ThreadPoolExecutor) -> None:
        self._thread = thread
        self._latest: Future[None] | None = None
        self._last_ids: dict[str, int] = {}

    def submit(
        self, sql: str, parameters: Sequence[Any], table: str = "", count: int = 0
    ) -> Sequence[int]:
        """Start a write. If it adds `count` rows to `table`, return their future ids."""
        ids = self._take_ids(table, count) if count else range(0)
        cursor, earlier = connection.cursor(), self._latest

        def run() -> None:
            if earlier:
                earlier.result()  # a failure may have ended the transaction, so nothing follows it
            with cursor:
                cursor.execute(sql, parameters)
                if ids and (cursor.rowcount, cursor.lastrowid) != (count, ids[-1]):
                    raise RuntimeError(f"The new rows of {table} did not get the expected ids.")

        self._latest = self._thread.submit(Context().run, run)
        return ids

    def wait(self) -> None:
        """Return once every statement has run, or raise the error of the one that failed."""
        if self._latest:
            self._latest.result()
        self._latest, self._last_ids = None, {}

    def _take_ids(self, table: str, count: int) -> range:
        """There is one writer, so the next ids are those that follow the table's counter."""
        if not self._last_ids:
            self._last_ids = dict(fetch_all("SELECT name, seq FROM sqlite_sequence"))
        last = self._last_ids.get(table, 0)
        self._last_ids[table] = last + count
        return range(last + 1, last + count + 1)


_current: ContextVar[BackgroundWrites | None] = ContextVar("background_writes", default=None)
background_writes = _current.get


@contextmanager
def writing_in_background() -> Iterator[None]:
    """Let the large inserts of `writes` return before they have run. Use it in a transaction.

    Any other statement waits for them first, so it sees their rows. An insert's error is raised
    there, or at the end of the block.
    """
    if not on_sqlite() or sqlite3.threadsafety != _SERIALIZED:
        yield
        return
    if not connection.in_atomic_block:
        raise RuntimeError("Writing in the background needs a transaction.")
    thread, usual = ThreadPoolExecutor(1, "database-writes"), sys.getswitchinterval()
    token = _current.set(writes := BackgroundWrites(thread))
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        with connection.execute_wrapper(_wait_for_writes):
            yield
        writes.wait()
    finally:
        _current.reset(token)
        thread.shutdown(cancel_futures=True)  # nothing may be running when the caller rolls back
        sys.setswitchinterval(usual)


def _wait_for_writes(execute: Callable[..., Any], *statement: Any) -> Any:
    if writes := _current.get():  # which is unset in the writing thread
        writes.wait()
    return execute(*statement)
