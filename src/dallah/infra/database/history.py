"""Which version applied each migration, and whether the code before it can serve the result.

A migration says so with `compatible = True`. Older code has never seen that file, so the word
is kept in the database. Every version reads this table: its columns can never change.
"""

from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.loader import MigrationLoader

from dallah.infra.errors import OperationRefused, printable
from dallah.infra.statements import run

TABLE = "dallah_migrations"


class Entry(NamedTuple):
    app: str
    name: str
    compatible: bool = False
    version: str = ""
    snapshot: str = ""  # the database just before, if it is SQLite


def record(migrations: Iterable[Migration], snapshot: Path | None) -> None:
    about = (version("dallah"), str(snapshot or ""))
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TABLE IF NOT EXISTS dallah_migrations (app text NOT NULL, name text NOT NULL,"
            " compatible boolean NOT NULL, version text NOT NULL, snapshot text NOT NULL)"
        )
        cursor.executemany(
            "INSERT INTO dallah_migrations VALUES (%s, %s, %s, %s, %s)",
            [(m.app_label, m.name, getattr(m, "compatible", False), *about) for m in migrations],
        )


def from_newer_code(loader: MigrationLoader) -> list[Entry]:
    """The applied migrations that this code does not have, oldest first."""
    known = set(loader.disk_migrations)
    known.update(key for each in loader.disk_migrations.values() for key in each.replaces)
    unknown = [key for key in loader.applied_migrations if key not in known]
    entries = {}
    if unknown and TABLE in connection.introspection.table_names():
        rows = run("SELECT app, name, compatible, version, snapshot FROM dallah_migrations")
        entries = {row[:2]: Entry(*row) for row in rows}
    return [entries.get(key, Entry(*key)) for key in unknown]


def refuse_newer_schema(loader: MigrationLoader, action: str) -> None:
    """Refuse a newer release's schema, whose extra tables and columns this code would lose."""
    if newer := from_newer_code(loader):
        raise OperationRefused(
            "schema_too_new", f"The database was upgraded by {maker_of(newer)}; {action} with that."
        )


def maker_of(newer: list[Entry]) -> str:
    made_by = newer[-1].version
    if made_by == version("dallah"):
        return f"a later build of Dallah {made_by}"
    return printable(f"Dallah {made_by}") if made_by else "a newer Dallah"


def too_new(newer: list[Entry]) -> OperationRefused:
    first = next((entry for entry in newer if not entry.compatible), newer[0])
    if first.snapshot and Path(first.snapshot).exists():
        way_back = f"run: dallah restore --force {quote(first.snapshot)}"
    else:
        way_back = "give `dallah restore --force` a backup from before it."
    return OperationRefused(
        "schema_too_new",
        f"This shop's database was upgraded by {maker_of(newer)} ({first.app}.{first.name}), and "
        "the installed code is too old to serve it. Install the newer code again. "
        f"Or, to go back to the data as it was before the upgrade, {way_back}",
    )
