"""Moves old months of orders to archive files. Invoices, order keys and stock movements stay."""

import sqlite3
from pathlib import Path

from django.db.models import Exists, F, Max, OuterRef, Q
from django.utils import timezone

from dallah.infra.database.locks import lock
from dallah.infra.errors import OperationRefused, reason_of
from dallah.infra.filesystem.data_folder import fsync_path, give_to_owner
from dallah.infra.filesystem.disk_space import require_disk_space
from dallah.infra.partitioning.catalog import Range, is_partitioned, ranges_of, shard_count
from dallah.infra.partitioning.locking import lock_tables, long_transaction
from dallah.infra.partitioning.partitions import drop_range, partition_name
from dallah.infra.partitioning.shards import one_connection_a_node
from dallah.infra.statements import quoted, run, value
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.orders.models import CLOSED, RETURNING, ArchivedMonth, Order, OrderEvent, Status
from dallah.shop.payments.models import Attempt, Refund
from dallah.shop.store.models import current_store
from dallah.shop.tables.archive_file import digest_of, write_month
from dallah.shop.tables.conversion import explaining_errors
from dallah.shop.tables.layout import ORDERS, archived_table_keys, order_table_keys
from dallah.shop.tables.months import Month
from dallah.shop.tables.preconditions import require_own_schema

MOST_NAMED = 10
DRAFT = ".dallah-month-part"


def months_before(month: Month) -> list[Range]:
    """Return the months to archive. Raises if any of them cannot be archived."""
    require_own_schema()
    if not is_partitioned(ORDERS):
        raise OperationRefused(
            "not_partitioned", "Only partitions are archived; run `dallah db partition`."
        )
    if month > (now := Month.at(timezone.now(), current_store().time_zone)):
        raise OperationRefused(
            "month_not_over", f"Only months that are over are archived; give {now} or earlier."
        )
    found = [each for each in ranges_of(ORDERS) if Month.named(each.label) < month]
    done = {Month.named(name) for name in ArchivedMonth.objects.values_list("month", flat=True)}
    found = [each for each in found if Month.named(each.label) not in done]
    for each in found:
        _require_finished(each)
    return found


def archive(ids: Range, folder: Path) -> ArchivedMonth:
    """Archive one month.

    The file is durable before the transaction that drops the month commits.
    """
    month, draft = str(Month.named(ids.label)), folder / DRAFT
    outcome = f"{month} is still in the shop"
    try:
        with explaining_errors("archive_failed", outcome), long_transaction():
            one_connection_a_node()
            lock("archive")
            folder.mkdir(mode=0o700, exist_ok=True)
            give_to_owner(folder)
            for leftover in folder.glob(f"{DRAFT}*"):  # with its journal
                leftover.unlink()
            partitions = [partition_name(table, ids) for table in order_table_keys()]
            require_disk_space(
                folder, _bytes_of(partitions), "The archive", "free some, or use --to"
            )
            # No stronger: a checkout's foreign key check may touch every month of orders.
            lock_tables(partitions, "SHARE")
            _require_finished(ids)
            before = _state_on_workers(partitions)
            try:
                write_month(draft, month, ids)
                record = _record(month, ids, digest_of(draft))
                give_to_owner(draft)
                draft.replace(folder / record.file)
            finally:
                draft.unlink(missing_ok=True)
            fsync_path(folder)
            lock_tables(order_table_keys())
            if _state_on_workers(partitions) != before:
                raise OperationRefused(
                    "month_changed", f"An order of {month} changed; run it again."
                )
            drop_range(archived_table_keys(), ids)
            record.save(force_insert=True)
            log.record(Action.MONTH_ARCHIVED, actor=log.COMMAND_LINE, month=month)
    except (OSError, sqlite3.Error) as error:
        raise OperationRefused(
            "archive_failed",
            f"Cannot write in {folder} ({reason_of(error)}). {outcome}: fix that, or use --to.",
        ) from None
    return record


def _require_finished(ids: Range) -> None:
    own = Q(order_id=OuterRef("pk"), order_id__gte=ids.start, order_id__lt=ids.end)
    charged = Q(state=Attempt.State.CHARGED)  # such a page is only watched for refunds
    unfinished = Order.objects.filter(
        ~Q(status__in=(Status.DELIVERED, *CLOSED))
        | ~Q(paid=F("total") - F("credited") + F("refunded"))
        | Q(with_courier__gt=0)
        | RETURNING
        | Exists(Refund.objects.filter(own, state=Refund.State.PENDING))
        | Exists(Attempt.objects.filter(own, ~charged, check_at__isnull=False)),
        pk__gte=ids.start,
        pk__lt=ids.end,
    )
    numbers = list(unfinished.order_by("number").values_list("number", flat=True)[: MOST_NAMED + 1])
    if numbers:
        named = ", ".join(map(str, numbers[:MOST_NAMED]))
        more = " and more" if len(numbers) > MOST_NAMED else ""
        month = Month.named(ids.label)
        raise OperationRefused(
            "orders_still_open",
            f"{month} has orders that are still open or whose money is not settled: {named}{more}. "
            f"Finish or cancel them, or archive with --before {month}.",
        )


def _record(month: str, ids: Range, digest: str) -> ArchivedMonth:
    events = OrderEvent.objects.filter(order_id__gte=ids.start, order_id__lt=ids.end)
    return ArchivedMonth(
        month=month,
        first_id=ids.start,
        end_id=ids.end,
        orders=Order.objects.filter(pk__gte=ids.start, pk__lt=ids.end).count(),
        last_event_at=events.aggregate(last=Max("created_at"))["last"],
        file=f"orders-{month}-{digest[:8]}.sqlite3",  # so that no file ever replaces another
        sha256=digest,
    )


def _bytes_of(partitions: list[str]) -> int:
    size = "citus_total_relation_size" if shard_count(ORDERS) else "pg_total_relation_size"
    return sum(value(f"SELECT {size}(%s)", quoted(name)) for name in partitions)


def _state_on_workers(partitions: list[str]) -> list[object]:
    """Checksum the partitions on Citus, where their locks do not stop writes through the parent."""
    ask = "SELECT count(*), sum(hashtextextended(p::text, 0)) FROM {} p"
    return [run(ask.format(quoted(name))) for name in partitions] if shard_count(ORDERS) else []
