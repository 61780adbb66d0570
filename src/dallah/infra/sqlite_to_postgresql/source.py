"""Copies the SQLite file that is to move. The original is never opened, which could change it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dallah.infra.backups.manifest import DATABASE
from dallah.infra.crypto.secret_key import find_secret_key
from dallah.infra.database.sqlite_file import check_file
from dallah.infra.errors import OperationRefused, reason_of
from dallah.infra.filesystem.disk_space import require_disk_space
from dallah.infra.filesystem.restore_lock import lock_folder_exclusively, restore_marker
from dallah.infra.settings import SetupError, settings


@contextmanager
def copy_of_the_shop() -> Iterator[Path]:
    """Yield a copy of the database, with the folder locked so that no later order is missed."""
    data = settings().data
    if not (data / DATABASE).is_file():
        raise SetupError(f"There is no SQLite shop in {data}; set DALLAH_DATA to its folder.")
    if not find_secret_key():
        raise SetupError(f"{data} has no secret key; set DALLAH_SECRET_KEY as the shop has it.")
    with lock_folder_exclusively(data):
        if restore_marker().exists():
            raise OperationRefused(
                "restore_unfinished", f"A restore into {data} was cut short; finish it."
            )
        scratch = data / ".move"
        try:
            yield _copy(data, scratch)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _copy(data: Path, scratch: Path) -> Path:
    # After a crash, the newest orders are only in the write-ahead log.
    parts = [path for end in ("", "-wal", "-journal") if (path := data / (DATABASE + end)).exists()]
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # left by a move that was killed
        require_disk_space(data, sum(path.stat().st_size for path in parts), "The move")
        scratch.mkdir(mode=0o700)
        for path in parts:
            shutil.copyfile(path, scratch / path.name)
        check_file(scratch / DATABASE)
    except OSError as error:
        raise OperationRefused(
            "move_failed", f"Cannot work in {data} ({reason_of(error)}); fix that and try again."
        ) from None
    except sqlite3.DatabaseError as error:
        raise OperationRefused(
            "database_damaged",
            f"{data / DATABASE} is damaged ({reason_of(error)}); restore a backup instead.",
        ) from None
    return scratch / DATABASE
