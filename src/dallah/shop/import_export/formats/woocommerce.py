"""WooCommerce's product CSV. A variation names its parent, and they may come in any order."""

import html
import re
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import Count
from dallah.shop.import_export.cell_lists import paths_of
from dallah.shop.import_export.formats.cells import Cells, fit_summaries
from dallah.shop.import_export.formats.details import add_tags, named
from dallah.shop.import_export.formats.switches import yes
from dallah.shop.import_export.formats.variant_prices import inherit_prices
from dallah.shop.import_export.formats.woocommerce_headers import header_fields, is_zero_rate
from dallah.shop.import_export.formats.woocommerce_options import read_attributes
from dallah.shop.import_export.records import (
    SOLD_OUT,
    BadRow,
    Note,
    ProductRecord,
    VariantRecord,
    excerpt,
    name_key,
)
from dallah.shop.import_export.sheet import Row, Sheet, header_key

NAME = "woocommerce"

_GUARDED = re.compile(r"'[=+@-]")  # the exporter's guard against formulas
_PLACEHOLDER = re.compile(r"%[a-z_]+%")  # what a plugin fills in, as in `%%title%% %%sep%%`
# The API's words for a status, as the CSV numbers them.
_STATUSES = {"publish": "1", "private": "0"} | dict.fromkeys(
    ("draft", "pending", "future", "trash"), "-1"
)
_STOCK_STATUSES = {"outofstock": "0", "instock": "1", "onbackorder": "backorder"}
_NEW_LINE = re.compile(r"(\\)?\\n")


def fields(currency: str) -> dict[str, str]:
    return header_fields()


def fits(found: Collection[str], *, others: bool) -> bool:
    telling = {"id", "type", "price", "parent", "in_stock", "visibility"}.intersection(found)
    return len(telling) > 1 and ("name" in found or "sku" in found or "id" in found)


def records(cells: Cells) -> Iterator[ProductRecord | BadRow]:
    # A file that was made through the API joins its lists however its author chose.
    if cells.sheet.columns.keys().isdisjoint(("current_price", "post_status", "stock_status")):
        cells.category_separators = ","
    return cells.each(_families(cells.sheet), lambda rows: _product(cells, rows))


def _families(sheet: Sheet) -> Iterator[list[int]]:
    """Each product with its variations. One whose parent is not in the file stands alone."""
    families, by_reference, variations = [], {}, []
    for row in sheet.rows:
        if row["parent"] or "variation" in row["type"].lower():
            variations.append((row["parent"].removeprefix("'"), row.line.offset))
        else:
            families.append([row.line.offset])
            by_reference[f"id:{row['id']}"] = families[-1]
            by_reference.setdefault(row["sku"].removeprefix("'") or "id:", families[-1])
    for parent, offset in variations:
        if parent in by_reference:
            by_reference[parent].append(offset)
        else:
            families.append([offset])
    return iter(families)


def _product(cells: Cells, rows: list[Row]) -> ProductRecord:
    for row in rows:
        row.update({field: text[1:] for field, text in row.items() if _GUARDED.match(text)})
        _read_api_cells(cells, row)
    first, *variations = rows
    kinds = set(re.findall(r"\w+", first["type"].lower())) - {"downloadable", "virtual"}
    if first["parent"] or "variation" in kinds:
        return _orphan(cells, first)
    if kinds - {"simple", "variable"}:
        raise BadRow(first.number, _unsellable(kinds, first["type"]))
    record = _described(cells, first)
    if any("downloadable" in row["type"].lower() for row in rows):
        reason = _("It was downloadable. Here no file is sent to the customer.")
        first.warn(reason)
    if variations:
        variations = _enabled(record, first, variations)
        _read_variations(cells, record, first, variations)
    elif "variable" not in kinds:
        record.variants = [_variant(cells, first, record)]
    else:
        record.stand_in_price = first.rounded_price("price") or 0
    _read_tax(cells, record, first, variations)
    read_attributes(cells, record, first, variations)
    if first["id"] and "type" in first:
        record.key = f"woo:{first.code('id')}"
    elif variations or not record.variants:
        record.key = f"sku:{first.code('sku')}" if first["sku"] else name_key(record.name)
    elif not record.name and not first["sku"]:
        record.key = f"woo:{first.code('id')}"
    return record


def _read_api_cells(cells: Cells, row: Row) -> None:
    """Fill the CSV's fields from the API's, where they are blank."""
    if row["current_price"] and not row["price"]:
        row["price"], row["price_is_current"] = row["current_price"], "1"
    if row["current_price"] not in ("", row["price"], row["sale_price"]):
        cells.passed_over.add("current_price")
    if (status := row["post_status"]) and not row["status"]:
        row["status"] = _STATUSES.get(status.lower(), status)
    if row["stock_status"] and not row["in_stock"]:
        row["in_stock"] = _STOCK_STATUSES.get(header_key(row["stock_status"]), "")


def _unsellable(kinds: set[str], written: str) -> str:
    if "grouped" in kinds:
        return _("A grouped product only lists other products. Put those in a category instead.")
    if "external" in kinds:
        return _("An external product is a link to another site, so it cannot be sold here.")
    reason = _("A product of the type “%(type)s” cannot be sold here. Add it as a simple one.")
    return reason % {"type": excerpt(written)}


def _described(cells: Cells, row: Row) -> ProductRecord:
    for field in {"summary", "description"}.intersection(row):
        row[field] = _NEW_LINE.sub(lambda found: "\\n" if found[1] else "\n", row[field])
    for field in {"name", "category", "tags", "brand"}.intersection(row):
        if ";" in row[field]:
            row[field] = html.unescape(row[field])
    for field in {"seo_title", "seo_description"}.intersection(row):
        if _PLACEHOLDER.search(row[field]):
            row[field] = ""
            cells.passed_over.add(field)
    # A product can have several brands there. Here the others become tags.
    row["brand"], *brands = (path[-1] for path in paths_of(row["brand"], ","))
    record = cells.product(row)
    if brands:
        add_tags(row, record, named(brands))
    fit_summaries(record)
    if row["status"]:
        record.published = row["status"] != "2" and row.read("status", yes)
    if row["visibility"].lower() == "hidden" and record.published is not False:
        record.published = False
        reason = _("It was hidden in the old shop, so it is a draft.")
        record.warnings.append(Note(row.number, reason))
    return record


def _orphan(cells: Cells, row: Row) -> ProductRecord:
    """Build a record for a variation without a parent. It can still update a variant by SKU."""
    if not row["sku"]:
        reason = _("The parent “%(text)s” is not in the file. Add its row.")
        raise BadRow(row.number, reason % {"text": excerpt(row["parent"])})
    record = ProductRecord(row.number, [])
    record.variants = [_variant(cells, row, record)]
    return record


def _enabled(record: ProductRecord, parent: Row, rows: list[Row]) -> list[Row]:
    """Return the variations to import, in their order."""
    if parent["status"] in ("", "1"):
        if all(row["status"] == "0" for row in rows):
            record.published = False
            parent.warn(_("All its variations are off, so it is a draft."))
        else:
            for row in (row for row in rows if row["status"] == "0"):
                row.warn(_("The variation is off, so it is left out."))
            rows = [row for row in rows if row["status"] != "0"]
    return sorted(rows, key=lambda row: row.quantity("position") or 0)


def _read_variations(cells: Cells, record: ProductRecord, parent: Row, rows: list[Row]) -> None:
    inherited = cells.variant(parent, ProductRecord(parent.number, [])).columns
    for row in rows:
        record.variants.append(variant := _variant(cells, row, record))
        variant.picture_url = row["images"].partition(", ")[0] or None
        for field in {"grams", "cost"}.intersection(inherited):
            variant.columns.setdefault(field, inherited[field])
    if parent["price_is_current"]:  # that of its cheapest variation, which another may not have
        parent["price"] = ""
    inherit_prices(cells, record, parent, rows)
    sharing = [
        variant
        for row, variant in zip(rows, record.variants, strict=True)
        if row["stock"].lower() == "parent" or (parent["stock"] and not row["stock"])
    ]
    if "stock" in parent:
        record.columns["shared_stock"] = len(sharing) == len(rows)
    for variant in sharing:
        if len(sharing) == len(rows):
            variant.count = _count(cells, parent, [])
        else:
            variant.count, variant.must_count = None, True


def _variant(cells: Cells, row: Row, record: ProductRecord) -> VariantRecord:
    variant = cells.variant(row, record)
    variant.count = _count(cells, row, record.warnings)
    if variant.count is None:
        variant.is_available = row["in_stock"] in ("1", "backorder")
    if row["type"]:
        variant.columns["requires_shipping"] = "virtual" not in row["type"].lower()
    return variant


def _is_taxed_class(cells: Cells, row: Row) -> bool:
    if is_zero_rate(name := unquote(row["tax_class"])):
        return False
    if name.lower() not in ("", "standard"):
        reason = _("Products of the tax class “%(name)s” get the shop's one VAT rate.")
        cells.warn_once(row, reason % {"name": excerpt(name)})
    return True


def _read_tax(cells: Cells, record: ProductRecord, parent: Row, rows: list[Row]) -> None:
    """The tax status is the product's, and a variation may have a tax class of its own."""
    if not parent["tax_status"] and "tax_class" not in parent:
        return
    is_taxed = parent["tax_status"].lower() in ("", "taxable")
    record.columns["taxable"] = taxable = is_taxed and _is_taxed_class(cells, parent)
    for row, variant in zip(rows, record.variants, strict=False) if "tax_class" in parent else ():
        follows = row["tax_class"].lower() == "parent" or not is_taxed
        own = taxable if follows else _is_taxed_class(cells, row)
        variant.columns["taxable"] = None if own == taxable else own


def _count(cells: Cells, row: Row, warnings: list[Note]) -> Count | None:
    if row["stock"].lower() == "parent":
        return None
    if not row["stock"]:
        return SOLD_OUT if row["in_stock"] == "0" else Count(None) if "stock" in row else None
    if row["backorders"].lower() in ("1", "notify"):
        reason = _("It continues selling when out of stock, so its stock is not tracked here.")
        warnings.append(Note(row.number, reason))
        return Count(None)
    return cells.count(row, warnings)
