"""Knowing a full disk when it is met, and starting in spite of one."""

import errno
import os
import shutil
from contextlib import suppress

from dallah.infra.data_folder import run_path
from dallah.infra.settings import settings

RESERVE = 4 * 2**20
ROOM_TO_START = 256 * 2**10


def is_disk_full(error: BaseException | None) -> bool:
    """Whether `error`, or one that led to it, comes from having no room to write."""
    while error is not None:
        sqlite = getattr(error, "sqlite_errorname", "")
        if (
            (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
            or getattr(error, "sqlstate", "") == "53100"  # PostgreSQL's disk_full
            or sqlite == "SQLITE_FULL"
            or (sqlite.startswith(("SQLITE_IOERR", "SQLITE_CANTOPEN")) and _free() < ROOM_TO_START)
        ):
            return True
        error = error.__cause__ or error.__context__
    return False


def keep_reserve() -> None:
    """Hold a little space back, while there is plenty."""
    with suppress(OSError), run_path("reserve").open("ab") as reserve:
        if (missing := RESERVE - reserve.tell()) > 0 and _free() > 2 * RESERVE:
            reserve.write(os.urandom(missing))  # a file system that compresses would drop zeros


def make_room_to_start() -> None:
    """Give some of the reserve back if need be: even to read, SQLite must make a small file."""
    with suppress(OSError):
        if _free() < ROOM_TO_START // 2:
            reserve = run_path("reserve")
            os.truncate(reserve, max(0, reserve.stat().st_size - ROOM_TO_START))


def _free() -> int:
    return shutil.disk_usage(settings().data).free
