"""A SQLite file apart from the shop's own connection: copying, checking and working in one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import DatabaseWrapper

from dallah.infra.database.sqlite_schema import DatabaseSchemaEditor
from dallah.infra.filesystem.data_folder import fsync_path
from dallah.infra.statements import quoted


def connect(
    path: Path, *, only_read: bool = False, any_thread: bool = False
) -> "closing[sqlite3.Connection]":
    """Never makes the file."""
    uri = f"{path.absolute().as_uri()}?mode={'ro' if only_read else 'rw'}"
    return closing(
        sqlite3.connect(
            uri, uri=True, timeout=20, isolation_level=None, check_same_thread=not any_thread
        )
    )


def used_bytes(path: Path) -> int:
    """The most that a copy can take."""
    with connect(path) as database:
        pages, free, size = (
            int(database.execute(f"PRAGMA {name}").fetchone()[0])
            for name in ("page_count", "freelist_count", "page_size")
        )
    return (pages - free) * size


def copy_file(source: Path, target: Path) -> None:
    """Copy one moment of `source`. Its writers do not wait, and deleted rows stay behind."""
    target.touch(mode=0o600, exist_ok=False)
    with connect(source) as database:
        database.execute("VACUUM INTO ?", [str(target.absolute())])
    fsync_path(target)


def check_file(path: Path) -> None:
    """Raise `sqlite3.DatabaseError` unless every page, index and constraint is in order."""
    with connect(path) as database:
        (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])


def row_counts(path: Path) -> dict[str, int]:
    with connect(path) as database:
        names = database.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        ).fetchall()
        count = "SELECT count(*) FROM {}".format
        return {name: database.execute(count(quoted(name))).fetchone()[0] for (name,) in names}


@contextmanager
def working_in(path: Path) -> Iterator[BaseDatabaseWrapper]:
    """Make a scratch file the default database of this thread alone.

    A second alias would not do: a data migration that names none would write to the shop. Use
    only the ORM inside it, because `sql` and `rows` keep to the dialect of the shop's own database.
    """
    shop = connections[DEFAULT_DB_ALIAS]
    options = {"init_command": "PRAGMA synchronous=OFF; PRAGMA cache_size=-32000"}
    changes = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
    scratch = DatabaseWrapper(shop.settings_dict | changes, DEFAULT_DB_ALIAS)
    scratch.SchemaEditorClass = DatabaseSchemaEditor
    connections[DEFAULT_DB_ALIAS] = scratch
    try:
        yield scratch
    finally:
        connections[DEFAULT_DB_ALIAS] = shop
        scratch.close()
