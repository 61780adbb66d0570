"""Restoring the back office's indexes after a migration on SQLite.

To alter a table on SQLite, Django copies it to a new one and drops the old. The triggers and
indexes that the table's own model does not declare are dropped with it.
"""

from collections.abc import Sequence

from django.db import connections

from dallah.infra.statements import run
from dallah.web.backoffice.lookup import on_sqlite
from dallah.web.backoffice.lookup.indexes import IMPORTED, INDEXES, PLAIN_INDEXES


def restore_indexes(using: str, plan: Sequence[object] = (), **_: object) -> None:
    """Receives `post_migrate`, which `dallah` sends inside the upgrade's transaction."""
    database = connections[using]
    if database.vendor != "sqlite" or not plan:
        return
    present = {name for (name,) in run("SELECT name FROM sqlite_master", using=database)}
    built = [index for index in INDEXES if index.name in present]
    if not built:  # the schema is from before the back office's first migration
        return
    for index in built:
        # The whole index is rebuilt, since rows may have changed while it had no triggers.
        if not present.issuperset(on_sqlite.trigger_names(index)):
            statements = [*on_sqlite.dropping(index), *on_sqlite.creating(index)]
            if index in IMPORTED:
                statements += on_sqlite.speeding_up(index)
            for statement in statements:
                run(statement, using=database)
    for name, definition in PLAIN_INDEXES.items():
        run(f"CREATE INDEX IF NOT EXISTS {name} ON {definition}", using=database)
