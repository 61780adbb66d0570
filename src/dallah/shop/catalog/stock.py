"""Changes stock inside the caller's transaction, and records each change in the ledger."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.combined_writes import insert_or_defer
from dallah.infra.database.rows import new_row
from dallah.infra.database.writes import insert, insert_values
from dallah.infra.pagecache.purge import purge
from dallah.shop.catalog.listing_data import refresh_after_commit
from dallah.shop.catalog.models import Availability, StockItem, StockMove, Variant
from dallah.shop.catalog.queries import (
    StockCount,
    add_to_stock,
    lock_stock,
    lower_stock_if_enough,
    stock_counts,
)
from dallah.shop.catalog.surrogate_keys import IN_STOCK, product_key
from dallah.shop.refusal import Conflict


class OutOfStock(Conflict):
    code = "out_of_stock"

    def __init__(self, variant: Variant, left: int) -> None:
        if left:
            message = _("Not enough of “%(name)s” is left. Lower the quantity to %(left)s.")
        else:
            message = _("“%(name)s” has sold out.")
        super().__init__(message % {"name": variant.full_label, "left": left})
        self.sku = variant.sku
        self.left = left


def take_stock(lines: Sequence[tuple[Variant, int]], order_id: UUID) -> None:
    """Take an order's units, or raise `OutOfStock` for the caller to roll back."""
    wanted, counts = _units_by_item(lines), []
    for item_id in sorted(wanted):  # the same order for everyone, so no deadlock
        if count := lower_stock_if_enough(item_id, wanted[item_id]):
            counts.append(count)
        else:
            variant = next(variant for variant, _quantity in lines if variant.stock_id == item_id)
            raise OutOfStock(variant, StockItem.objects.get(pk=item_id).quantity)
    taken = {item_id: -units for item_id, units in wanted.items()}
    _write_ledger(taken, StockMove.Reason.ORDER, order_id, actor="")
    if flipped := _purge_flipped(counts, taken):
        refresh_after_commit(flipped)


def retake_stock(
    old: Sequence[tuple[Variant, int]],
    lines: Sequence[tuple[Variant, int]],
    order_id: UUID,
    actor: str,
) -> None:
    """Adjust stock for an edited order, whose lines change from `old` to `lines`."""
    held, wanted = _units_by_item(old), _units_by_item(lines)
    _write_off_uncounted(held.total(), order_id, actor)
    in_stock = lock_stock(wanted.keys() | held.keys())
    for variant, _quantity in lines:
        if (pk := variant.stock_id) and wanted[pk] > in_stock[pk] + held[pk]:
            raise OutOfStock(variant, in_stock[pk] + held[pk])
    move_stock(
        {pk: held[pk] - wanted[pk] for pk in in_stock}, StockMove.Reason.ORDER, actor, order_id
    )


def _write_off_uncounted(counted: int, order_id: UUID, actor: str) -> None:
    """Write off an order's units whose variant has been deleted or is no longer tracked.

    Two lines that cancel out take them off the order's account, and change no quantity.
    """
    sold = StockMove.objects.filter(order_id=order_id, reason=StockMove.Reason.ORDER)
    moves = list(sold.order_by("pk"))
    if (lost := -sum(move.delta for move in moves) - counted) > 0:
        pair = ((lost, StockMove.Reason.ORDER), (-lost, StockMove.Reason.ADJUSTMENT))
        StockMove.objects.bulk_create(
            StockMove(
                item_id=moves[0].item_id, delta=delta, reason=reason, order_id=order_id, actor=actor
            )
            for delta, reason in pair
        )


def return_stock(lines: Sequence[tuple[Variant, int]], order_id: UUID, actor: str) -> None:
    move_stock(_units_by_item(lines), StockMove.Reason.RETURN, actor, order_id)


def move_stock(
    deltas: Mapping[int, int], reason: StockMove.Reason, actor: str, order_id: UUID | None = None
) -> None:
    """Add deltas to stock items. Work out a negative delta from `lock_stock`'s quantities."""
    if flipped := write_stock_moves(deltas, reason, actor, order_id):
        refresh_after_commit(flipped)


def write_stock_moves(
    deltas: Mapping[int, int], reason: StockMove.Reason, actor: str, order_id: UUID | None = None
) -> set[int]:
    """As `move_stock`, for a product edit, which writes its listing data itself."""
    moved = {item_id: deltas[item_id] for item_id in sorted(deltas) if deltas[item_id]}
    if moved:
        add_to_stock(moved)
    _write_ledger(moved, reason, order_id, actor)
    return _purge_flipped(stock_counts(moved), moved)


def open_stock(items: Sequence[StockItem], reason: StockMove.Reason, actor: str) -> None:
    """Save new items, with their opening quantities as the ledger's first lines."""
    insert(items)
    _write_ledger({item.id: item.quantity for item in items if item.quantity}, reason, None, actor)


def _write_ledger(
    deltas: Mapping[int, int], reason: str, order_id: UUID | None, actor: str
) -> None:
    now = timezone.now()
    same = {"reason": str(reason), "order_id": order_id, "actor": actor, "created_at": now}
    if order_id is None:  # staff and imports move many items at once, and defer nothing
        insert_values(StockMove, ("item_id", "delta"), deltas.items(), replace=False, **same)
        return
    moves = [new_row(StockMove, item_id=pk, delta=delta, **same) for pk, delta in deltas.items()]
    insert_or_defer(moves)


def _units_by_item(lines: Sequence[tuple[Variant, int]]) -> Counter[int]:
    units: Counter[int] = Counter()
    for variant, quantity in lines:
        if variant.stock_id is not None:
            units[variant.stock_id] += quantity
    return units


def _purge_flipped(counts: Iterable[StockCount], deltas: Mapping[int, int]) -> set[int]:
    """Purge a product's pages only if it moved between in stock, low and sold out.

    Returns the ids of the products that have an item which sold out or came back.
    """
    stale, flipped = [], set()
    for pk, product_id, quantity in counts:
        states = {Availability.of(quantity - deltas[pk]), Availability.of(quantity)}
        if len(states) == 2:
            stale.append(product_key(product_id))
            if Availability.OUT in states:
                stale.append(IN_STOCK)
                flipped.add(product_id)
    purge(stale)
    return flipped
