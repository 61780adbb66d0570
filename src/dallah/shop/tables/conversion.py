"""What every conversion of the order tables shares: its forecast, its guards, its transaction."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from dallah.infra.backups.status import status
from dallah.infra.database import history
from dallah.infra.database.migrate import database_lock
from dallah.infra.refused import Refused, printable, reason_of
from dallah.infra.splitting.catalog import additions_to, is_partitioned, shard_count
from dallah.infra.splitting.locking import lock_tables, long_transaction
from dallah.infra.splitting.shards import one_connection_a_node
from dallah.infra.splitting.sql import quoted, run, value
from dallah.shop.tables.layout import ORDERS, family

FRESH = timedelta(hours=6)  # since the backup began, and a huge shop's takes hours
SAMPLE_ROWS = 20_000
SECONDS_A_PIECE = 0.02  # to make one partition or shard, however empty
OUT_OF_LOCKS = "53200"


@dataclass(frozen=True)
class Forecast:
    locks: list[str]
    orders: int
    rows: int
    seconds: int


def forecast(pieces: int, only: str = "") -> Forecast:
    """Times a copy of some rows of each table, on this server. `only` is a partition's label."""
    counts, seconds = [], 0.0
    with long_transaction():
        for table in family():
            source = quoted(f"{table}_{only}" if only else table)
            counts.append(count := value(f"SELECT count(*) FROM {source}"))  # noqa: S608
            run(f"CREATE TEMPORARY TABLE dallah_sample (LIKE {source} INCLUDING INDEXES)")
            began = time.monotonic()
            run(f"INSERT INTO dallah_sample SELECT * FROM {source} LIMIT {SAMPLE_ROWS}")  # noqa: S608
            seconds += (time.monotonic() - began) * max(1, count / SAMPLE_ROWS)
            seconds += pieces * SECONDS_A_PIECE
            run("DROP TABLE dallah_sample")
        transaction.set_rollback(True)
    return Forecast(list(family()), counts[0], sum(counts), max(1, round(seconds)))


def require_fresh_backup() -> None:
    taken = status().last_good_at
    if taken is None or timezone.now() - taken > FRESH:
        last = (
            f"The last backup is of {taken:%Y-%m-%d %H:%M} UTC" if taken else "There is no backup"
        )
        raise Refused(
            "no_fresh_backup",
            f"{last}, and this wants one from the last 6 hours. Run `dallah backup` first, or add "
            "--without-backup if you have made one in another way.",
        )


def require_convertible() -> None:
    require_own_schema()
    if not shard_count(ORDERS) and (additions := additions_to(family())):
        raise Refused(
            "tables_in_use",
            f"The order tables are made anew, which {printable(', '.join(additions))} would not "
            "survive. Drop that first, and make it again afterwards.",
        )


def require_own_schema() -> None:
    """Or a table or column that this code does not know would be left behind."""
    if newer := history.from_newer_code(MigrationLoader(connection)):
        raise Refused(
            "schema_too_new",
            f"The database was upgraded by {history.maker_of(newer)}; run this with that.",
        )


@contextmanager
def converting() -> Iterator[None]:
    """One transaction, so an interruption leaves the tables as they were."""
    before = is_partitioned(ORDERS), shard_count(ORDERS)
    with explaining("conversion_failed"), database_lock(), long_transaction():
        one_connection_a_node()
        lock_tables(family())
        if before != (is_partitioned(ORDERS), shard_count(ORDERS)):
            raise Refused("tables_changed", "Another command has just converted the order tables.")
        yield


@contextmanager
def explaining(code: str, outcome: str = "The shop is as it was") -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        fix = "mend that"
        if getattr(error.__cause__, "sqlstate", None) == OUT_OF_LOCKS:
            fix = "raise max_locks_per_transaction to 1024 or more, restart PostgreSQL,"
        raise Refused(
            code, f"The database refused ({reason_of(error)}). {outcome}: {fix} and run it again."
        ) from error
