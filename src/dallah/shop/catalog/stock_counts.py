"""Applies the stock counts of product edits to stock items and the ledger."""

from collections.abc import Sequence
from operator import attrgetter

from dallah.infra.database.rows import link, new_row, values_among
from dallah.shop.catalog.edits import Count, ProductEdit
from dallah.shop.catalog.models import StockItem, StockMove, Variant
from dallah.shop.catalog.queries import lock_stock
from dallah.shop.catalog.stock import open_stock, write_stock_moves

_stock_id = attrgetter("stock_id")


def apply_counts(
    edits: Sequence[ProductEdit], older: list[int], reason: StockMove.Reason, actor: str
) -> set[int]:
    """Assign each variant its stock item. Call it after saving products and before variants.

    `older` has the ids of the products that existed before this edit. Returns the ids of the
    stock items that are now empty.
    """
    stored = values_among(Variant, "product_id", older, "stock_id")
    held = lock_stock({pk for (pk,) in stored if pk})
    # A stock item that no variant uses any more is set to zero.
    targets = dict.fromkeys(held, 0)
    in_use: set[int] = set()
    opened: list[tuple[StockItem, list[Variant]]] = []
    for edit in edits:
        for variants, count in _groups(edit):
            own = dict.fromkeys(filter(None, map(_stock_id, variants)))
            items = [item_id for item_id in own if item_id not in in_use] if own else []
            # A variant that leaves a shared stock without a count of its own starts from 0.
            now = sum(map(held.__getitem__, items)) if own else None
            quantity = count.applied_to(now) if count else now
            item_id = items[0] if items and quantity is not None else None
            for variant in variants if own else ():
                # A loaded item's quantity is out of date, and a change of the id unloads it.
                variant.stock_id = None
                variant.stock_id = item_id
            if quantity is None:
                continue
            if item_id is None:
                opened.append(
                    (new_row(StockItem, product_id=edit.product.id, quantity=quantity), variants)
                )
            else:
                in_use.add(item_id)
                targets[item_id] = quantity
    write_stock_moves({pk: target - held[pk] for pk, target in targets.items()}, reason, actor)
    open_stock([item for item, _ in opened], reason, actor)
    for item, variants in opened:
        for variant in variants:
            link(variant, "stock", item)
        targets[item.id] = item.quantity
    return {pk for pk, quantity in targets.items() if not quantity}


def _groups(edit: ProductEdit) -> list[tuple[list[Variant], Count | None]]:
    """Return each group of variants that share a stock item, with the group's new count."""
    if edit.product.shared_stock:
        return [([each.variant for each in edit.variants], edit.shared_count)]
    return [([each.variant], each.count) for each in edit.variants]
