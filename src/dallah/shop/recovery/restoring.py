"""Prepares a restored database: which numbers to skip, and whether the shop starts on hold.

Both depend on whether the database being replaced is the one that kept selling after the backup. If
it is, this is a restore in place: that database has the highest numbers, and the restored shop goes
live. Otherwise the numbers need a safety margin, and the restore may be only a rehearsal.
"""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.models import Max
from django.utils import timezone
from pydantic import BaseModel

from dallah.infra.backups.manifest import Manifest
from dallah.infra.backups.status import last_restore
from dallah.infra.database.copying import set_last_id
from dallah.infra.database.id_counters import read_id_counters
from dallah.infra.database.table_rows import Table
from dallah.infra.outbox.hold import release_hold
from dallah.infra.outbox.models import Job, Restore
from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.invoices.models import Invoice
from dallah.shop.invoices.numbers import set_numbers_aside
from dallah.shop.invoices.zatca.copies import ChainHead, active_head, pause_chain
from dallah.shop.orders.models import OrderKey
from dallah.shop.recovery.numbers import (
    Gap,
    Skips,
    invoice_counter,
    order_counter,
    safety_margin,
    skip_numbers,
)

# Nothing is known of the time since a backup, which may be that of a shop's first quiet day.
LEAST_SKIPPED = 1000
# A snapshot's margin is for a rollback within this time of the upgrade.
ROLLBACK_PERIOD = timedelta(days=7)
_ORDER_KEYS = OrderKey._meta.db_table


class FormerShop(BaseModel):
    """The counters and identity read from the database that a restore replaces."""

    vendor: str = ""
    ids: dict[str, int] = {}
    last_invoice: int = 0
    first_order: UUID | None = None
    was_live: bool = False  # it could all be read, and it was not itself on hold
    chain: ChainHead | None = None


@dataclass(frozen=True)
class RestoreOptions:
    """The operator's options. A skip that is None is calculated by the restore."""

    skip_orders: int | None = None
    skip_invoices: int | None = None
    live: bool = False


@dataclass(frozen=True)
class RestoreResult:
    in_place: bool
    has_margin: bool  # the gap goes beyond the numbers that are known to have been given
    live: bool
    gap: Gap
    zatca_paused: bool


def read_former_shop() -> str:
    """Return a `FormerShop` as JSON. The database may be damaged, or of any schema version."""
    former = FormerShop(vendor=connection.vendor)
    with suppress(DatabaseError):
        former.ids = read_id_counters()
    with suppress(DatabaseError):
        former.last_invoice = invoice_counter()
        former.ids[_ORDER_KEYS] = order_counter()
        former.first_order = _first_order()
        restored = last_restore()
        former.was_live = restored is None or restored.live_at is not None
    with suppress(DatabaseError):
        former.chain = active_head()
    return former.model_dump_json()


def prepare_restored_shop(
    former_json: str,
    manifest: Manifest | None,
    *,
    choices: RestoreOptions,
    vendor: str,
    same_key: bool,
) -> RestoreResult:
    """Skip numbers and set the hold in the restored data. `vendor` is its target database."""
    former = FormerShop.model_validate_json(former_json or "{}")
    backup_at = manifest.created_at if manifest else _time_of_snapshot()
    in_place = _went_on_selling(former, same_key, is_snapshot=manifest is None)
    # A SQLite file that a move to PostgreSQL left behind knows nothing of the later orders.
    moved_on = vendor == "postgresql" or (manifest and manifest.database == "postgresql")
    knows_numbers = in_place and not (former.vendor == "sqlite" and moved_on)
    usual = Skips(0, 0) if knows_numbers else _margin_beyond(former, backup_at)
    skips = Skips(
        usual.orders if choices.skip_orders is None else choices.skip_orders,
        usual.invoices if choices.skip_invoices is None else choices.skip_invoices,
    )
    gap = skip_numbers(skips, former.ids, former.last_invoice)
    has_whole_chain = knows_numbers and former.chain == active_head()
    zatca_paused = not has_whole_chain and pause_chain(former.chain if in_place else None)
    Restore.objects.all().delete()
    Restore.objects.create(
        token=secrets.token_hex(8),
        backup_at=backup_at,
        # Never before the backup, or a slow clock would let its last orders pass for new ones.
        restored_at=max(timezone.now(), backup_at),
    )
    log.record(Action.RESTORED, actor=log.COMMAND_LINE, time={"time": backup_at.isoformat()})
    if live := in_place or choices.live:
        release_hold()
    return RestoreResult(in_place, any(skips), live, gap, zatca_paused)


def leave_margin_in_snapshot() -> None:
    """Skip numbers in an upgrade's snapshot, if the release that it goes back to would repeat them.

    The first release restores a snapshot as it is. Its schema is the one without `Restore`, so only
    tables and columns that it has are used here.
    """
    if Restore._meta.db_table in connection.introspection.table_names():
        return
    margin = safety_margin(timezone.now(), least=LEAST_SKIPPED, lost=ROLLBACK_PERIOD)
    with transaction.atomic():
        set_last_id(Table(OrderKey), connections[DEFAULT_DB_ALIAS], order_counter() + margin.orders)
        set_numbers_aside(margin.invoices)


def go_live() -> bool:
    """End the hold, since this is the real shop. Returns False if it was not on hold."""
    with transaction.atomic():
        if was_on_hold := release_hold():
            purge(EVERYTHING)  # the CDN has had no purge meanwhile
            log.record(Action.WENT_LIVE)
    return was_on_hold


def _went_on_selling(former: FormerShop, same_key: bool, *, is_snapshot: bool) -> bool:
    """True if the replaced database is this same shop, and no older than the backup."""
    first_order, last_order, last_invoice = _first_order(), order_counter(), invoice_counter()
    if is_snapshot:  # its counters may include a margin
        last_order = OrderKey.objects.aggregate(last=Max("pk", default=0))["last"]
        last_invoice = Invoice.objects.aggregate(last=Max("number", default=0))["last"]
    return (
        former.was_live
        and (former.first_order == first_order if first_order else same_key)
        and former.ids[_ORDER_KEYS] >= last_order
        and former.last_invoice >= last_invoice
    )


def _margin_beyond(former: FormerShop, backup_at: datetime) -> Skips:
    """Return the safety margin, less the numbers by which `former` is ahead of the backup."""
    margin = safety_margin(backup_at, least=LEAST_SKIPPED)
    orders_ahead = max(0, former.ids.get(_ORDER_KEYS, 0) - order_counter())
    invoices_ahead = max(0, former.last_invoice - invoice_counter())
    return Skips(max(0, margin.orders - orders_ahead), max(0, margin.invoices - invoices_ahead))


def _first_order() -> UUID | None:
    """Return the first order's id, which identifies a shop even if its secret key is lost."""
    return OrderKey.objects.order_by("pk").values_list("order_id", flat=True).first()


def _time_of_snapshot() -> datetime:
    """Estimate when a snapshot was taken from its newest job: a shop enqueues one a minute."""
    latest: datetime | None = Job.objects.aggregate(latest=Max("created_at"))["latest"]
    return latest or timezone.now()
