"""Loads an archived month back into the database, whatever the tables' current layout."""

from collections.abc import Iterable
from pathlib import Path

from django.db import DEFAULT_DB_ALIAS, connections, transaction

from dallah.infra.database.copying import copy_rows
from dallah.infra.errors import OperationRefused, printable, reason_of
from dallah.infra.partitioning.catalog import Range, is_partitioned, ranges_of
from dallah.infra.partitioning.locking import lock_tables
from dallah.infra.partitioning.partitions import add_range
from dallah.infra.partitioning.shards import one_connection_a_node
from dallah.infra.statements import listed, run
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.orders.models import ArchivedMonth
from dallah.shop.tables.archive_file import digest_of, migrated_copy, month_in, tables_within
from dallah.shop.tables.conversion import explaining_errors
from dallah.shop.tables.layout import ORDERS, archived_table_keys, order_table_keys
from dallah.shop.tables.partitioning import range_of
from dallah.shop.tables.preconditions import require_own_schema


def months_in(paths: Iterable[Path]) -> list[tuple[Path, ArchivedMonth]]:
    """Verify each archive file's checksum and return its month. A folder means all its archives."""
    require_own_schema()
    archived = {each.month: each for each in ArchivedMonth.objects.order_by("month")}
    found = {}
    try:
        for path in paths:
            files = [path]
            if path.is_dir():
                files = [path / m.file for m in archived.values() if (path / m.file).exists()]
                if not files:
                    raise OperationRefused(
                        "not_archived",
                        f"{path} has no month that is archived; see `dallah db status`.",
                    )
            for file in files:
                record = _record_of(file, archived)
                found[record.month] = file, record
    except OSError as error:
        raise OperationRefused(
            "not_an_archive", f"Cannot read {error.filename} ({reason_of(error)}); fix that."
        ) from None
    return [found[month] for month in sorted(found)]


def bring_back(path: Path, record: ArchivedMonth) -> None:
    shop, ids = connections[DEFAULT_DB_ALIAS], range_of(record)
    tables = [table for table in tables_within(ids) if table.name in archived_table_keys()]
    with explaining_errors("archive_failed", f"{record.month} is still archived"):
        _make_room(ids)  # apart, so that the shop is not held up while the rows come
        with transaction.atomic():
            if not ArchivedMonth.objects.filter(pk=record.pk).delete()[0]:
                raise OperationRefused(
                    "not_archived", f"{record.month} has just been brought back."
                )
            with migrated_copy(path) as file:
                for table in tables:
                    copy_rows(table, file, shop)
            log.record(Action.MONTH_UNARCHIVED, actor=log.COMMAND_LINE, month=record.month)
        if shop.vendor == "postgresql":
            run(f"ANALYZE {listed(archived_table_keys())}")


def _record_of(path: Path, archived: dict[str, ArchivedMonth]) -> ArchivedMonth:
    month = month_in(path)
    if month not in archived:
        raise OperationRefused(
            "not_archived", f"{month} is not archived in this shop; nothing is missing."
        )
    if digest_of(path) != archived[month].sha256:
        raise OperationRefused(
            "wrong_archive",
            f"{printable(str(path))} is damaged, or is not the file that {month} was last written "
            f"to. Find a sound copy of {archived[month].file}.",
        )
    return archived[month]


def _make_room(ids: Range) -> None:
    if is_partitioned(ORDERS):
        with transaction.atomic():
            one_connection_a_node()
            lock_tables(order_table_keys())
            add_range({t: key for t, key in order_table_keys().items() if not _has(t, ids)}, ids)


def _has(table: str, ids: Range) -> bool:
    return any(each.start == ids.start for each in ranges_of(table))
