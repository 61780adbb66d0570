"""Applying migrations, all of them or none."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps.registry import Apps
from django.core.management.sql import emit_post_migrate_signal
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor

from dallah.infra.database import history
from dallah.infra.partitioning.shards import one_connection_a_node
from dallah.infra.statements import run

LOCK_WAIT = "20s"  # while a migration waits for a table, every query of that table waits too


@contextmanager
def schema_transaction() -> Iterator[None]:
    """One transaction for any number of migrations. Both databases can roll a schema back."""
    database = connections[DEFAULT_DB_ALIAS]
    # SQLite cannot switch foreign keys off inside it. `Upgrade` checks them at its end.
    database.disable_constraint_checking()
    try:
        with transaction.atomic():
            if database.vendor == "postgresql":
                run("SELECT set_config('lock_timeout', %s, true)", LOCK_WAIT)
                one_connection_a_node()
            yield
    finally:
        database.enable_constraint_checking()


class Upgrade:
    """From the default database's schema to this code's, or only as far as `targets`."""

    def __init__(self, targets: Iterable[tuple[str, str]] | None = None) -> None:
        self._database = connections[DEFAULT_DB_ALIAS]
        self._executor = MigrationExecutor(self._database, self._progress)
        self.loader = self._executor.loader
        graph = self.loader.graph
        self._targets = (
            graph.leaf_nodes() if targets is None else [t for t in targets if t in graph.nodes]
        )
        self._plan = self._executor.migration_plan(self._targets)
        self.step = ""  # the migration under way, to name if it fails
        self.steps, self.steps_done = len(self._plan), 0

    @property
    def is_needed(self) -> bool:
        return bool(self._plan)

    def can_serve(self, newer: list[history.Entry]) -> bool:
        """Whether this code works on a schema that has all that it needs, and `newer` besides."""
        return not self.is_needed and all(entry.compatible for entry in newer)

    def apply(self, snapshot: Path | None = None) -> Apps:
        """Call it in a `schema_transaction`. Returns the models as they then are."""
        state = self._executor.migrate(self._targets, self._plan)
        if self._plan and self._database.vendor == "sqlite":
            self._database.check_constraints()
        state.clear_delayed_apps_cache()
        history.record([migration for migration, _ in self._plan], snapshot)
        emit_post_migrate_signal(0, False, DEFAULT_DB_ALIAS, apps=state.apps, plan=self._plan)
        return state.apps

    def _progress(
        self, action: str, migration: Migration | None = None, fake: bool | None = False
    ) -> None:
        if action == "apply_start":
            self.step = str(migration)
        elif action == "apply_success":
            if self._database.vendor == "postgresql":
                # As a commit would: a table with checks still deferred cannot be altered.
                self._database.check_constraints()
            self.step = ""
            self.steps_done += 1
