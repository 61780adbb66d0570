"""Gives a product's price and sale to those of its variants that have none of their own."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from dallah.shop.import_export.formats.cells import REDUCTIONS, Cells
from dallah.shop.import_export.records import ProductRecord, VariantRecord, note_on_rows
from dallah.shop.import_export.sheet import Row


def inherit_prices(cells: Cells, record: ProductRecord, parent: Row, rows: Sequence[Row]) -> None:
    """`rows` are those of the record's variants. The first may be `parent` itself."""
    variants = record.variants
    if all(each.price for each in variants) and not any(map(parent.get, REDUCTIONS)):
        return
    is_sold = rows[0] is parent  # then its sale is one variant's, and not the whole product's
    own = variants[0] if is_sold else cells.prices(parent)
    zeros, unreduced = [], []
    for row, variant in zip(rows, variants, strict=True):
        follows = not variant.price or (variant.price == own.price and not is_sold)
        if own.price and not variant.price:
            variant.price = own.price
            if row["price"]:
                zeros.append(row.number)
        if follows:
            _fill(variant, own, "compare_at", "sale_price")
        elif not is_sold and _is_reduced(own) and not _is_reduced(variant):
            unreduced.append(row.number)
        if follows or variant.columns.get("sale_price"):
            _fill(variant, own, "sale_starts", "sale_ends")
    if zeros:
        reason = _("A variant priced 0 takes the product's price.")
        record.warnings.append(note_on_rows(zeros, reason))
    if unreduced:
        reason = _(
            "The product's sale does not apply to a variant with another price. "
            "To reduce it too, give it a sale price of its own."
        )
        record.warnings.append(note_on_rows(unreduced, reason))


def _is_reduced(variant: VariantRecord) -> bool:
    return bool(variant.columns.get("sale_price") or variant.columns.get("compare_at"))


def _fill(variant: VariantRecord, source: VariantRecord, *fields: str) -> None:
    for field in source.columns.keys() & fields:
        variant.columns[field] = variant.columns.get(field) or source.columns[field]
