"""Refuses a lost or damaged database, so that a used data folder never becomes a new shop."""

import sqlite3
from contextlib import suppress

from dallah.infra.database.config import has_schema
from dallah.infra.errors import reason_of
from dallah.infra.filesystem.data_folder import give_to_owner, run_path
from dallah.infra.filesystem.restore_lock import restore_marker
from dallah.infra.settings import SetupError, settings

# Written once the database is ready. A folder of an earlier release, or one whose `run/` was
# cleared, is recognised by the other files. The secret key is no sign, since it comes first.
_MARKER = "had_database"
_SIGNS_OF_USE = (
    f"run/{_MARKER}",
    "files/*/*",
    "backups/dallah-*",
    "snapshots/before-*",
    "archives/*.*",
    "mail/*.eml",
)


def mark_folder_as_used() -> None:
    if not (marker := run_path(_MARKER)).exists():
        with suppress(OSError):  # a full disk must not keep the shop from starting
            marker.touch()
            give_to_owner(marker)


def folder_was_used() -> bool:
    return any(any(settings().data.glob(pattern)) for pattern in _SIGNS_OF_USE)


def require_shop() -> None:
    """Refuse a place where no shop has been. It makes nothing, so call it before anything does."""
    data = settings().data
    try:
        next(data.iterdir(), None)
    except FileNotFoundError:
        pass
    except OSError:
        return  # a folder that cannot be entered has its own message
    if folder_was_used() or restore_marker().exists() or has_schema():
        return
    if settings().database_url:
        place, fix = "the database in DALLAH_DATABASE_URL", "Check that address"
    else:
        place = str(data)
        fix = "Run this from the shop's folder, or set DALLAH_DATA to its data folder"
    raise SetupError(f"There is no shop in {place}. {fix}. `dallah serve` starts a new shop.")


def require_database() -> None:
    """Call it before connecting, since SQLite deletes a log that lies beside an empty file."""
    if folder_was_used() and not has_schema():
        raise lost_database()


def lost_database() -> SetupError:
    data = settings().data
    if settings().database_url:
        fault = "the database in DALLAH_DATABASE_URL is empty"
        fix = "Check that address. To bring a SQLite shop there, run `dallah move`."
    else:
        fault = "its database, shop.sqlite3, is missing or empty"
        fix = "Put the file back, or set DALLAH_DATABASE_URL if the shop is on PostgreSQL."
    return SetupError(
        f"A shop has used {data}, but {fault}. {fix}\n"
        "If the database is lost, restore a backup (`dallah backup --list` lists them):\n"
        "  dallah restore BACKUP.tar.gz --live\n"
        "To start a new shop on purpose, move this folder aside, or set DALLAH_DATA to a new one."
    )


def is_damage(error: BaseException | None) -> bool:
    """True if this error from SQLite says that the database's file is corrupt."""
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damaged_database(error: Exception) -> SetupError:
    return SetupError(
        f"The database, {settings().data / 'shop.sqlite3'}, is damaged ({reason_of(error)}).\n"
        "Restore a backup (`dallah backup --list` lists them). The damaged file is kept:\n"
        "  dallah restore BACKUP.tar.gz --force --live"
    )
