"""Bringing the database up to date on first use."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor

from dallah.infra.data_folder import folder_lock
from dallah.infra.database.locks import lock_number
from dallah.infra.settings import SetupError


def migrate() -> None:
    """Apply what is missing. Processes that start together take turns, so it happens once."""
    with folder_lock(), _database_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def _database_lock() -> Iterator[None]:
    """Prove that the database answers, and on PostgreSQL keep other machines out."""
    # Outside the pool, which would hide the reason for a refusal behind its own time-out.
    driver = connection.Database  # type: ignore[attr-defined]
    on_postgresql = connection.vendor == "postgresql"
    try:
        direct = driver.connect(**connection.get_connection_params())
    except driver.Error as error:
        raise _unusable(error) from None
    try:
        if on_postgresql:
            direct.execute("SELECT pg_advisory_lock(%s)", [lock_number("migrate")])
            direct.commit()
        else:
            try:
                direct.execute("SELECT count(*) FROM sqlite_master")
            except driver.Error as error:
                raise _unusable(error) from None
        yield
    finally:
        direct.close()


def _unusable(error: Exception) -> SetupError:
    reason = str(error).splitlines()[0].strip()
    if connection.vendor == "postgresql":
        return SetupError(f"Cannot reach PostgreSQL ({reason}); check DALLAH_DATABASE_URL.")
    return SetupError(
        f"Cannot open {connection.settings_dict['NAME']} ({reason}); check DALLAH_DATA."
    )


def disconnect() -> None:
    """Close every connection of this process, as it must before it forks or exits."""
    connections.close_all()
    if connection.vendor == "postgresql":
        connection.close_pool()  # type: ignore[attr-defined]
