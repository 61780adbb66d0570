"""Bringing the database up to date on first use."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from django.db import connection, connections

from dallah.infra.database import history
from dallah.infra.database.config import unreachable_postgresql
from dallah.infra.database.locks import lock_number
from dallah.infra.database.lost import damaged_database, folder_was_used, is_damage, lost_database
from dallah.infra.database.snapshots import take_snapshot
from dallah.infra.database.upgrade import Upgrade, schema_transaction
from dallah.infra.errors import OperationRefused, reason_of
from dallah.infra.filesystem.data_folder import folder_lock
from dallah.infra.settings import SetupError

PROGRESS_SECONDS = 3


def migrate(
    *, only_if_new: bool = False, prepare_snapshot: Callable[[], None] | None = None
) -> Path | None:
    """Apply what is missing. Processes that start together take turns, so it happens once.

    Returns the snapshot, if one was taken.
    """
    with folder_lock(), database_lock():
        upgrade = Upgrade()
        is_new = not upgrade.loader.applied_migrations
        if is_new and folder_was_used():
            raise lost_database()
        if only_if_new and not is_new:
            return None
        newer = history.from_newer_code(upgrade.loader)
        if newer and not upgrade.can_serve(newer):
            raise history.too_new(newer)
        if not upgrade.is_needed:
            return None
        with_snapshot = connection.vendor == "sqlite" and not is_new
        with nullcontext() if is_new else _showing_progress(upgrade):
            snapshot = _apply(upgrade, prepare_snapshot, with_snapshot=with_snapshot)
    gc.collect()  # each step leaves its own copy of the models, which a server would keep for good
    return snapshot


@contextmanager
def _showing_progress(upgrade: Upgrade) -> Iterator[None]:
    """Say every few seconds how far a long upgrade has come. A short one says nothing."""
    ended = threading.Event()

    def report() -> None:
        while not ended.wait(PROGRESS_SECONDS):
            done, step = upgrade.steps_done, upgrade.step
            if done == upgrade.steps:
                stage = "checking and saving the result"
            elif done or step:
                stage = f"step {done + 1} of {upgrade.steps}" + (f" ({step})" if step else "")
            else:
                stage = "preparing"
            print(f"Upgrading the database: {stage}…", file=sys.stderr, flush=True)

    reporter = threading.Thread(target=report, name="upgrade-progress", daemon=True)
    reporter.start()
    try:
        yield
    finally:
        ended.set()
        reporter.join()


def _apply(
    upgrade: Upgrade, prepare_snapshot: Callable[[], None] | None, *, with_snapshot: bool
) -> Path | None:
    snapshot = None
    try:
        with schema_transaction():
            # Inside it, so that no write comes between the snapshot and the upgrade.
            snapshot = take_snapshot(prepare_snapshot) if with_snapshot else None
            upgrade.apply(snapshot)
    except OperationRefused:
        raise
    except Exception as error:
        if snapshot:  # or a service that keeps restarting would push out the older ones
            snapshot.unlink()
        if is_damage(error) or is_damage(error.__cause__):
            raise damaged_database(error) from error
        where = f" at {upgrade.step}" if upgrade.step else ""
        raise OperationRefused(
            "migration_failed",
            f"The database's upgrade failed{where} ({type(error).__name__}: {reason_of(error)}). "
            "The shop is as it was: fix that and start again, or go on with the previous version.",
        ) from error
    return snapshot


@contextmanager
def database_lock() -> Iterator[None]:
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
            _take_lock(direct)
        else:
            try:
                direct.execute("SELECT count(*) FROM sqlite_master")
            except driver.Error as error:
                raise _unusable(error) from None
        yield
    finally:
        direct.close()


def _take_lock(direct: Any) -> None:
    """In a transaction left open, because through PgBouncer a session is not ours to keep."""
    ask = "SELECT pg_try_advisory_xact_lock(%s)"
    while not direct.execute(ask, [lock_number("migrate")]).fetchone()[0]:
        direct.rollback()  # or those who wait could fill PgBouncer's pool, and starve the holder
        time.sleep(0.1)
    direct.execute("SET LOCAL idle_in_transaction_session_timeout = 0")


def _unusable(error: Exception) -> SetupError:
    if connection.vendor == "postgresql":
        return unreachable_postgresql(error)
    if is_damage(error):
        return damaged_database(error)
    reason = str(error).splitlines()[0].strip()
    return SetupError(
        f"Cannot open {connection.settings_dict['NAME']} ({reason}); check DALLAH_DATA."
    )


def disconnect() -> None:
    """Close every connection of this process, as it must before it forks or exits."""
    connections.close_all()
    for database in connections.all():
        database.close_pool()  # type: ignore[attr-defined]
