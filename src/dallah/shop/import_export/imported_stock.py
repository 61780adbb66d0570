"""Applies a file's stock quantities. A quantity that repeats the previous import's is ignored.

So importing the same file again does not undo the sales made in between. A quantity that was
edited in an export moves the stock by as much as the cell was changed, for the same reason.

A status of "sold out" is a quantity of 0. Where it was that status which started the counting, and
the stock has never moved, a later status of "available" ends the counting again.
"""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from dallah.infra.database.rows import values_among
from dallah.infra.database.writes import insert_values
from dallah.shop.catalog.edits import Count, ProductEdit, VariantEdit
from dallah.shop.catalog.models import StockMove, Variant
from dallah.shop.import_export.records import (
    SOLD_OUT,
    BadRow,
    Note,
    ProductRecord,
    VariantRecord,
    note_on_rows,
)
from dallah.shop.import_export.since_preview import Previewed
from dallah.shop.transfer.models import ImportedCount

Figures = dict[tuple[str, ...], Count]  # by a variant's choices


class StockFigures:
    def __init__(
        self,
        edits: Iterable[ProductEdit],
        shared: dict[int, Count],
        previewed: Previewed | None,
        *,
        reset: bool,
    ):
        """`shared` has what the file has said so far of products with one stock."""
        self._shared, self._reset = shared, reset
        items = {pk for edit in edits for each in edit.variants if (pk := each.variant.stock_id)}
        last = values_among(ImportedCount, "item_id", items, "item_id", "quantity", "seen")
        self._last = {pk: Count(quantity, seen) for pk, quantity, seen in last}
        by_status = [pk for pk, count in self._last.items() if count == SOLD_OUT]
        self._last |= dict.fromkeys(by_status, Count(0))
        self._emptied_by_status = _never_moved(by_status)
        self._moved = previewed.stock_moves(items) if previewed and items else {}

    def merge(
        self,
        record: ProductRecord,
        edit: ProductEdit,
        paired: list[VariantEdit],
        warnings: list[Note],
    ) -> tuple[Figures, int]:
        """Set the edit's counts. Returns the figures to remember, and how many were passed over."""
        figures, kept = {}, 0
        shared = edit.product.shared_stock
        if shared:
            self._check_shared(record, edit)
        items = {each.variant.stock_id for each in edit.variants}
        # Where variants join or leave one stock, only the file can say what each has.
        settled = len(items) == 1 if shared else len(items) == len(edit.variants) or None in items
        for given, each in zip(record.variants, paired, strict=True):
            if (count := _count(given, each, warnings)) is None:
                continue
            holder = (edit.variants[0] if shared else each).variant
            now = holder.quantity
            count, figure, is_old_news = self._compare_with_last(given, count, holder, now)
            if figure:
                figures[tuple(each.variant.choices)] = figure
            if not settled or now is None:
                count = Count(count.quantity)
            elif is_old_news and not self._reset:
                kept += _keep(given.row, count, now, warnings)
                continue
            elif count.quantity is not None:
                count = Count(count.quantity, self._seen(given, count, holder, now))
            if settled and count.applied_to(now) == now:
                continue
            _warn_if_oversold(given.row, count, now, warnings)
            if shared:
                edit.shared_count = count
            else:
                each.count = count
        return figures, kept

    def _compare_with_last(
        self, given: VariantRecord, count: Count, holder: Variant, now: int | None
    ) -> tuple[Count, Count | None, bool]:
        """Return the count to apply, any figure to remember, and whether it is old news."""
        figure, last = count, self._last.get(holder.stock_id or 0)
        is_by_status = holder.stock_id in self._emptied_by_status
        if count == SOLD_OUT:
            count = Count(0)
            figure = SOLD_OUT if now is None or is_by_status else count
        elif is_by_status:
            last = None  # a quantity of 0 is news after a mere status
        if count.quantity is None or given.baseline:
            return count, None, False
        is_old_news = count == last or count.quantity == count.seen
        return count, None if is_old_news else figure, is_old_news

    def put_back_on_sale(
        self,
        record: ProductRecord,
        edit: ProductEdit,
        paired: list[VariantEdit],
        warnings: list[Note],
    ) -> None:
        """Stop counting the sold-out variants that the file calls available, or else warn."""
        shared, still_sold_out = edit.product.shared_stock, []
        for given, each in zip(record.variants, paired, strict=True):
            if not given.is_available or given.count or each.variant.quantity != 0:
                continue
            is_disputed = shared and any(other.count for other in record.variants)
            if is_disputed or each.variant.stock_id not in self._emptied_by_status:
                still_sold_out.append(given.row)
            elif shared:
                edit.shared_count = Count(None)
            else:
                each.count = Count(None)
        if still_sold_out:
            reason = _(
                "The file says that it is available, but its stock is counted here and is 0. "
                "It stays sold out until you enter a quantity."
            )
            warnings.append(note_on_rows(still_sold_out, reason))

    def _seen(self, given: VariantRecord, count: Count, holder: Variant, now: int) -> int | None:
        """Return the stock that the merchant had in view, if moves since then are to stand."""
        if count.seen is not None and not self._reset:
            last = None if given.baseline else self._last.get(holder.stock_id or 0)
            is_edited_again = last and last.seen == count.seen != now
            return last.quantity if last and is_edited_again else count.seen
        moved = self._moved.get(holder.stock_id or 0)
        return now - moved if moved else None

    def _check_shared(self, record: ProductRecord, edit: ProductEdit) -> None:
        counts = self._shared if edit.product.id else {}
        for given in record.variants:
            if given.count and counts.setdefault(edit.product.id, given.count) != given.count:
                raise unequal_shared_stock(given.row)


def unequal_shared_stock(row: int) -> BadRow:
    return BadRow(
        row, _("This product's variants share one stock. Give them all the same quantity.")
    )


def remember(saved: Iterable[tuple[ProductEdit, Figures]]) -> None:
    latest = {
        each.variant.stock_id: count
        for edit, figures in saved
        for each in edit.variants
        if each.variant.stock_id and (count := figures.get(tuple(each.variant.choices)))
    }
    counts = [(pk, *count) for pk, count in latest.items()]
    insert_values(ImportedCount, ("item_id", "quantity", "seen"), counts, replace=True)


def _never_moved(item_ids: list[int]) -> set[int]:
    """Return the stock items that have no line in the ledger. Opening one at 0 writes none."""
    if not item_ids:
        return set()
    moved = StockMove.objects.filter(item_id__in=item_ids).values_list("item_id", flat=True)
    return set(item_ids).difference(moved.distinct())


def _count(given: VariantRecord, each: VariantEdit, warnings: list[Note]) -> Count | None:
    if given.count is None and given.must_count and not each.variant.id:
        warnings.append(Note(given.row, _("The stock is tracked but not given, so it is 0.")))
        return Count(0)
    return given.count


def _keep(row: int, count: Count, now: int, warnings: list[Note]) -> bool:
    """Warn, and return true, if a quantity that is passed over differs from the stock."""
    if count.quantity != now:
        reason = _("The stock stays at %(now)s: it has moved since this file's quantity was true.")
        warnings.append(Note(row, reason % {"now": now}))
    return count.quantity != now


def _warn_if_oversold(row: int, count: Count, now: int | None, warnings: list[Note]) -> None:
    if now is not None and count.quantity is not None and now + count.quantity < (count.seen or 0):
        warnings.append(Note(row, _("More has sold since than this leaves, so the stock is 0.")))
