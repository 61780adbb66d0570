"""Copying the write-ahead log into the database, without meeting SQLite's WAL-reset bug.

Before 3.51.3 (and the backports 3.44.6 and 3.50.7), a checkpoint that starts just as another
connection's commit resets the log marks the new log as copied. Those commits are then lost
(https://sqlite.org/wal.html#walresetbug). Debian 12 and Ubuntu 24.04 ship such releases.

So SQLite's automatic checkpoints are off, and each of ours runs while a second connection holds a
read transaction. That reader rules the race out, whichever lock it gets:

- If the log has frames left to copy, the reader uses the log, and no commit may reset it.
- If it has none, the reader uses the database file alone, and no checkpoint may copy into that.

Writers do not wait for either. A FULL checkpoint would not do, since it goes on as a PASSIVE one
when it cannot get the write lock. The one other checkpoint, which the last connection makes as it
closes, holds an exclusive lock on the whole database.
"""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from dallah.infra.database.sqlite_file import connect

LOG_BYTES = 4 * 2**20  # about the 1,000 pages at which SQLite would make a checkpoint
# A reset cuts the file back to the limit, so a larger file means that the log itself is longer.
PRAGMAS = f"PRAGMA wal_autocheckpoint=0; PRAGMA journal_size_limit={LOG_BYTES}"


def checkpoint_if_due(database: sqlite3.Connection, path: Path | str) -> None:
    """Call it between transactions.

    As with SQLite's automatic ones, a failure is not the caller's: the commits stay in the log.
    """
    if log_bytes(path) > LOG_BYTES:
        with suppress(OSError, sqlite3.Error):
            checkpoint(database, Path(path))


def log_bytes(path: Path | str) -> int:
    try:
        return os.path.getsize(f"{path}-wal")  # noqa: PTH202 (it runs before every write)
    except OSError:
        return 0


def checkpoint(database: sqlite3.Connection, path: Path) -> None:
    with connect(path) as reader:
        reader.execute("BEGIN")
        reader.execute("PRAGMA schema_version").fetchone()  # takes the read lock
        database.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
