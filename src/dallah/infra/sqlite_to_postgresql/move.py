"""Copies a SQLite shop into the default database, in one transaction that also verifies it."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from django.apps import apps
from django.db import DatabaseError, connection

from dallah.infra.backups import into_postgresql
from dallah.infra.database import history
from dallah.infra.database.copying import tables_of
from dallah.infra.database.migrate import database_lock
from dallah.infra.database.sqlite_file import row_counts, working_in
from dallah.infra.database.upgrade import Upgrade, schema_transaction
from dallah.infra.errors import OperationRefused, printable, reason_of
from dallah.infra.pagecache.models import Purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.infra.sqlite_to_postgresql.target import check_target, name_of_target
from dallah.infra.sqlite_to_postgresql.unfit_text import UnfitText, trim_text
from dallah.infra.statements import run

MOST_SHOWN = 5


@dataclass(frozen=True)
class MoveResult:
    target: str
    rows: dict[str, int]
    trimmed: list[UnfitText]
    problems: list[str]  # problems that the audit finds in the source too


def move_database(
    copy: Path,
    tables: tuple[str, ...],
    audit: Callable[[], list[str]],
    *,
    trim: bool,
    keeping: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> MoveResult:
    """Move the shop from `copy`, a scratch file that may be modified.

    `audit` lists the problems in whichever database is the default when it is called.
    """
    connection.settings_dict["OPTIONS"]["application_name"] = "dallah move"
    try:
        with database_lock():
            with working_in(copy), schema_transaction():
                _upgrade()
                trimmed, problems = trim_text(), audit()
            check_target(copy, tables)
            if trimmed and not trim:
                raise _unfit(trimmed)
            with schema_transaction():
                with keeping():
                    _load(copy)
                if new := sorted(set(audit()) - set(problems)):
                    raise OperationRefused(
                        "audit_failed",
                        f"The copy failed its audit, and was not kept: {printable(new[0])}",
                    )
    except (DatabaseError, sqlite3.Error) as error:
        raise OperationRefused(
            "move_failed", f"The move failed ({reason_of(error)}); fix that and run it again."
        ) from None
    counts = row_counts(copy)
    rows = {table.name: counts[table.name] for table in tables_of(apps)}
    return MoveResult(name_of_target(), dict(sorted(rows.items())), trimmed, problems)


def _upgrade() -> None:
    upgrade = Upgrade()
    if not upgrade.loader.applied_migrations:
        raise OperationRefused("no_shop", "The SQLite file holds no shop; check DALLAH_DATA.")
    history.refuse_newer_schema(upgrade.loader, "move it")
    if upgrade.is_needed:
        upgrade.apply()


def _load(copy: Path) -> None:
    run("SET LOCAL statement_timeout = 0")  # the role's time-outs are meant for requests
    run("SET LOCAL idle_in_transaction_session_timeout = 0")
    into_postgresql.clear_away(None)
    into_postgresql.load(copy)
    # Valkey may hold the empty shop's pages.
    Purge.objects.create(keys=" ".join(EVERYTHING), awaits_cdn=True)


def _unfit(found: list[UnfitText]) -> OperationRefused:
    more = f"; and {len(found) - MOST_SHOWN} more" if len(found) > MOST_SHOWN else ""
    return OperationRefused(
        "unfit_text",
        f"PostgreSQL cannot take {'; '.join(map(str, found[:MOST_SHOWN]))}{more}. "
        "Correct that in the shop, or add --trim to leave those characters out of the copy.",
    )
