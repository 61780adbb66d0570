"""The sheet that a merchant types: one row for each thing sold."""

import re
from collections.abc import Collection, Iterator

from django.utils.translation import gettext as _

from dallah.shop.import_export.field_names import common_fields
from dallah.shop.import_export.formats.cells import LONGEST_SUMMARY, Cells, fit_summaries
from dallah.shop.import_export.records import LABEL_JOINT, BadRow, ProductRecord, name_key
from dallah.shop.import_export.sheet import Row, header_key

NAME = "simple"

_TOTALS = set(map(header_key, ("total", "grand total", "sum", "المجموع", "الإجمالي")))
_MAY_BE_TOTAL = re.compile("total|sum|مجموع|جمال", re.IGNORECASE)


def fields(currency: str) -> dict[str, str]:
    return common_fields(currency)


def fits(found: Collection[str], *, others: bool) -> bool:
    return not missing(found, others=others)


def missing(found: Collection[str], *, others: bool) -> list[str]:
    """Return the required fields that are absent. `others` says that some columns are unknown."""
    if "sku" not in found and "name" not in found:
        return ["name"] + ["price"] * ("price" not in found)
    if "name" in found and "cost" in found and "price" not in found:
        return ["price"]  # the merchant may mean what it costs the shopper
    updates = "name" not in found and ("stock" in found or "sale_price" in found)
    return [] if "price" in found or updates or (len(found) > 1 and not others) else ["price"]


def records(cells: Cells) -> Iterator[ProductRecord | BadRow]:
    return cells.each(groups(cells), lambda rows: product(cells, rows))


def groups(cells: Cells) -> Iterator[list[int]]:
    """Rows with options are one product if they share its name, or follow it without one."""
    sheet = cells.sheet
    if "option1_value" not in sheet.columns and "dallah_handle" not in sheet.columns:
        return ([line.offset] for line in sheet.lines)
    found: dict[object, list[int]] = {}
    above: object = None
    for row in sheet.rows:
        key: object = ("handle", row["dallah_handle"]) if row["dallah_handle"] else None
        if not key and row["option1_value"]:
            key = above if _has_label(row, above) else row["name"] or above
        above = key
        found.setdefault(key or row.number, []).append(row.line.offset)
    return iter(found.values())


def _has_label(row: Row, product_name: object = None) -> bool:
    """True for a further variant's row, in an export from which the handles were deleted."""
    name = row["name"]
    if LABEL_JOINT not in name or row["option1_name"]:
        return False
    return LABEL_JOINT + row["option1_value"] in name or name.startswith(
        f"{product_name}{LABEL_JOINT}"
    )


def product(cells: Cells, rows: list[Row]) -> ProductRecord:
    if rows[0].get("option1_value") and not cells.exact:
        for row in filter(_has_label, rows):
            row["name"] = ""
    first = next((row for row in rows if row["name"]), rows[0])
    record = cells.product(first)
    if not cells.exact and len(first["summary"]) > LONGEST_SUMMARY:
        fit_summaries(record)
    for row in rows:
        if len(rows) > 1 and not cells.exact and not row["requires_shipping"]:
            row["requires_shipping"] = first["requires_shipping"]
        record.variants.append(variant := cells.variant(row, record))
        variant.count = cells.count(row)
    if not record.variants[0].sku and not first["dallah_handle"]:
        check_name(record)
    if len(rows) > 1 or first["option1_value"]:
        cells.options(record, rows, rows)
        record.key = name_key(record.name) if record.name else ""
    return record


def check_name(record: ProductRecord) -> None:
    """Refuse a record without a SKU whose name cannot be a product's."""
    if not record.name:
        raise BadRow(record.row, _("The row has neither a SKU nor a name. Give it one."))
    if _MAY_BE_TOTAL.search(record.name) and header_key(record.name) in _TOTALS:
        raise BadRow(record.row, _("This looks like a total. If it is a product, give it a SKU."))
