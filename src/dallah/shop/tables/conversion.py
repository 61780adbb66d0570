"""Converting the order tables: the transaction, its estimated duration, and redoing it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import DatabaseError, transaction

from dallah.infra.database.migrate import database_lock
from dallah.infra.errors import OperationRefused, reason_of, sqlstate_of
from dallah.infra.partitioning.catalog import is_partitioned, shard_count
from dallah.infra.partitioning.locking import lock_tables, long_transaction
from dallah.infra.partitioning.shards import one_connection_a_node
from dallah.infra.statements import quoted, run, value
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.tables.layout import ORDERS, order_table_keys
from dallah.shop.tables.partitioning import partition
from dallah.shop.tables.sharding import shard

OUT_OF_LOCKS = "53200"


@contextmanager
def converting() -> Iterator[None]:
    """Lock the order tables in one transaction, so that an interruption changes nothing."""
    before = is_partitioned(ORDERS), shard_count(ORDERS)
    with explaining_errors("conversion_failed"), database_lock(), long_transaction():
        one_connection_a_node()
        lock_tables(order_table_keys())
        if before != (is_partitioned(ORDERS), shard_count(ORDERS)):
            raise OperationRefused(
                "tables_changed", "Another command has just converted the order tables."
            )
        yield
        log.record(Action.TABLES_CONVERTED, actor=log.COMMAND_LINE)


@contextmanager
def explaining_errors(code: str, outcome: str = "The shop is as it was") -> Iterator[None]:
    """Turn a database error into a refusal that tells the operator what to do."""
    try:
        yield
    except DatabaseError as error:
        fix = "fix that"
        if sqlstate_of(error) == OUT_OF_LOCKS:
            fix = "raise max_locks_per_transaction to 1024 or more, restart PostgreSQL,"
        raise OperationRefused(
            code, f"The database refused ({reason_of(error)}). {outcome}: {fix} and run it again."
        ) from error


SAMPLE_ROWS = 20_000
SECONDS_A_PIECE = 0.02  # to make one partition or shard, however empty


@dataclass(frozen=True)
class Forecast:
    locks: list[str]
    orders: int
    rows: int
    seconds: int


def forecast(pieces: int, only: str = "") -> Forecast:
    """Estimate a conversion's duration by timing a sample copy. `only` names one partition."""
    counts, seconds = [], 0.0
    with long_transaction():
        for table in order_table_keys():
            source = quoted(f"{table}_{only}" if only else table)
            counts.append(count := value(f"SELECT count(*) FROM {source}"))  # noqa: S608
            run(f"CREATE TEMPORARY TABLE dallah_sample (LIKE {source} INCLUDING INDEXES)")
            began = time.monotonic()
            run(f"INSERT INTO dallah_sample SELECT * FROM {source} LIMIT {SAMPLE_ROWS}")  # noqa: S608
            seconds += (time.monotonic() - began) * max(1, count / SAMPLE_ROWS)
            seconds += pieces * SECONDS_A_PIECE
            run("DROP TABLE dallah_sample")
        transaction.set_rollback(True)
    return Forecast(list(order_table_keys()), counts[0], sum(counts), max(1, round(seconds)))


@contextmanager
def keeping_layout() -> Iterator[None]:
    """Reapply partitioning and sharding after a restore or a move has recreated the tables."""
    partitioned, shards = is_partitioned(ORDERS), shard_count(ORDERS)
    yield
    if partitioned:
        partition()
    if shards:
        shard(shards)
