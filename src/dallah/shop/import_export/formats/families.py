"""Files in which a product's row is followed by a row for each of its variants."""

from collections.abc import Callable, Iterator

from django.utils.translation import gettext as _

from dallah.shop.import_export.formats.cells import Cells, fit_summaries
from dallah.shop.import_export.formats.variant_prices import inherit_prices
from dallah.shop.import_export.records import BadRow, ProductRecord, name_key
from dallah.shop.import_export.sheet import Row, Sheet

_INHERITED = ("weight_unit", "weight", "cost", "requires_shipping")


def families(sheet: Sheet, is_variant: Callable[[Row], bool]) -> Iterator[list[int]]:
    family: list[int] = []
    for row in sheet.rows:
        if family and not is_variant(row):
            yield family
            family = []
        family.append(row.line.offset)
    yield family


def product(cells: Cells, rows: list[Row], sold: list[Row]) -> ProductRecord:
    """Build a product's record. A variant inherits its blank cells from the first row."""
    first = rows[0]
    record = cells.product(first)
    fit_summaries(record)
    if not record.name and not first["sku"]:
        raise BadRow(first.number, _("The row has neither a SKU nor a name. Give it one."))
    for row in sold:
        row.update({field: first[field] for field in _INHERITED if first[field] and not row[field]})
        record.variants.append(variant := cells.variant(row, record))
        variant.count = cells.count(row, record.warnings)
    if len(rows) > 1:
        inherit_prices(cells, record, first, sold)
        if first["barcode"] and first["barcode"] not in (row["barcode"] for row in sold):
            first.warn(_("The product's barcode is left out. Here only its variants have one."))
        cells.options(record, rows, sold)
        record.key = f"sku:{first.code('sku')}" if first["sku"] else name_key(record.name)
        if first["stock"] and not any(row["stock"] for row in sold):
            record.columns["shared_stock"] = True
            for variant in record.variants:
                variant.count = cells.count(first, [])
    return record
