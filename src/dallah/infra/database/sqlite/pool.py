"""The SQLite connections that a server's threads share, one request or job at a time.

A connection holds its own copy of the schema, its statements and its cache: 1 to 3 MB. Granian
takes its threads in rotation, so one for each thread would keep all of them open and half warm.
Here the most recently used is lent first, and those that a burst needed are closed after it.
"""

import sqlite3
import threading
import time

IDLE_SECONDS = 10


class Pool:
    def __init__(self) -> None:
        self.is_started = False
        self._lock = threading.Lock()
        self._idle: list[tuple[float, sqlite3.Connection]] = []  # with the time, oldest first

    def start(self) -> None:
        """Begin to keep connections. The process must not fork afterwards."""
        self.is_started = True
        threading.Thread(target=self._keep_closing, name="sqlite-pool", daemon=True).start()

    def take(self) -> sqlite3.Connection | None:
        with self._lock:
            return self._idle.pop()[1] if self._idle else None

    def put(self, database: sqlite3.Connection) -> None:
        with self._lock:
            self._idle.append((time.monotonic(), database))

    def close_idle(self, seconds: float = 0) -> None:
        """Close the connections that nobody has taken for that long."""
        with self._lock:
            before = time.monotonic() - seconds
            unused = [database for since, database in self._idle if since <= before]
            del self._idle[: len(unused)]
        for database in unused:
            database.close()

    def _keep_closing(self) -> None:
        while True:
            time.sleep(IDLE_SECONDS / 2)
            self.close_idle(IDLE_SECONDS)


pool = Pool()
