"""The shop's own export: the simple sheet with every field, and a handle for each product."""

from collections.abc import Collection, Iterator
from functools import partial

from dallah.shop.import_export.baseline import has_product_parts, read_baseline
from dallah.shop.import_export.field_names import common_fields, own_fields
from dallah.shop.import_export.formats import simple
from dallah.shop.import_export.formats.cells import Cells
from dallah.shop.import_export.records import LABEL_JOINT, BadRow, ProductRecord
from dallah.shop.import_export.sheet import Row

NAME = "dallah"


def fields(currency: str) -> dict[str, str]:
    return common_fields(currency) | own_fields()


def fits(found: Collection[str], *, others: bool) -> bool:
    return "dallah_handle" in found


def records(cells: Cells) -> Iterator[ProductRecord | BadRow]:
    def product(rows: list[Row]) -> ProductRecord:
        _clear_labels(rows)
        record = simple.product(cells, rows)
        record.clears_english = "tags_en" in rows[0] and "attributes_en" in rows[0]
        if handle := rows[0].code("dallah_handle", exact=True):
            record.key, record.slug = f"dallah:{handle}", handle[:120]
            if not record.name and "name" in rows[0]:
                # The product's own fields are on its first row, which has been deleted.
                record.columns, record.categories, record.pictures = {}, None, None
                record.brand = None
                record.english = {at: name for at, name in record.english.items() if name}
            if "dallah_baseline" in rows[0]:
                _read_baselines(rows, record, handle)
        return record

    cells.exact, cells.category_separators = True, "|"
    return cells.each(simple.groups(cells), product)


def _clear_labels(rows: list[Row]) -> None:
    """Leave a name only on the row with the product's own fields, wherever that has been moved."""
    labelled = [row for row in rows if LABEL_JOINT in row["name"]]
    names = {row["name"] for row in rows} if labelled else ()
    for row in labelled:
        if row["dallah_baseline"]:
            is_label = not has_product_parts(row["dallah_baseline"])
        else:  # a product's own name may have the joint in it too
            is_bare = not (row["published"] or row["option1_name"])
            is_label = is_bare or row["name"].rpartition(LABEL_JOINT)[0] in names
        if is_label:
            row["name"] = ""


def _read_baselines(rows: list[Row], record: ProductRecord, handle: str) -> None:
    for row, variant in zip(rows, record.variants, strict=True):
        variant.baseline = row.read("dallah_baseline", partial(read_baseline, handle=handle))
    found = [variant.baseline for variant in record.variants if variant.baseline]
    record.baseline = max(found, key=lambda each: bool(each.of_product), default=None)
