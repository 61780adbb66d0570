"""Shopify's product CSV, with its old headers or its new ones. Rows share a product's handle."""

from collections.abc import Collection, Iterator

from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import Count
from dallah.shop.catalog.slugs import slugify
from dallah.shop.refusal import BadInput
from dallah.shop.text import bare, one_line
from dallah.shop.transfer.records import BadRow, Note, ProductRecord, VariantRecord, excerpt
from dallah.shop.transfer.sheet import Row, Sheet, header_keys

_OPTIONS = (1, 2, 3)
_HEADERS = {
    "handle": ("Handle", "URL handle"),
    "title": ("Title",),
    "description": ("Body (HTML)", "Description"),
    "category": ("Product Category",),
    "type": ("Type",),
    "published": ("Published", "Published on online store"),
    "status": ("Status",),
    **{f"option{n}": (f"Option{n} Name",) for n in _OPTIONS},
    **{f"value{n}": (f"Option{n} Value",) for n in _OPTIONS},
    "sku": ("Variant SKU", "SKU"),
    "barcode": ("Variant Barcode", "Barcode"),
    "price": ("Variant Price", "Price"),
    "compare_at": ("Variant Compare At Price", "Compare-at price"),
    "taxable": ("Variant Taxable", "Charge tax"),
    "grams": ("Variant Grams", "Weight value (grams)"),
    "tracker": ("Variant Inventory Tracker", "Inventory tracker"),
    "stock": ("Variant Inventory Qty", "Inventory quantity"),
    "oversell": ("Variant Inventory Policy", "Continue selling when out of stock"),
    "image": ("Image Src", "Product image URL"),
    "image_position": ("Image Position",),
    "image_alt": ("Image Alt Text",),
    "variant_image": ("Variant Image", "Variant image URL"),
}
_YES = {"true", "yes", "y", "1", "نعم", "صواب", "active", "continue"}
_NO = {"false", "no", "n", "0", "لا", "خطأ", "draft", "archived", "unlisted", "deny"}


def fields(currency: str) -> dict[str, str]:
    return header_keys(_HEADERS)


def missing(found: Collection[str], *, others: bool) -> list[str]:
    titled = "title" in found and ("value1" in found or "tracker" in found)
    return [] if titled or ("handle" in found and len(found) > 1) else ["Handle"]


def records(sheet: Sheet, warnings: list[Note]) -> Iterator[ProductRecord | BadRow]:
    for handle, rows in _by_handle(sheet.rows).items():
        try:
            yield _product(handle, rows)
        except BadRow as fault:
            whole = _("The whole product “%(name)s” was skipped.") % {"name": excerpt(handle)}
            yield BadRow(fault.row, f"{fault} {whole}" if len(rows) > 1 else str(fault))


def _by_handle(rows: list[Row]) -> dict[str, list[Row]]:
    """A row that has lost its handle joins its likely product, so that all of it is skipped."""
    known = {_handle(row) for row in rows if not row.line.overlong} - {""}
    groups: dict[str, list[Row]] = {}
    handle = ""
    for row in rows:
        shifted = (cell for cell in row.line.cells if row.line.overlong and cell in known)
        handle = next(shifted, "") or _handle(row) or handle
        groups.setdefault(handle, []).append(row)
    return groups


def _handle(row: Row) -> str:
    return one_line(bare(row["handle"]).lower()) or slugify(row["title"])


def _product(handle: str, rows: list[Row]) -> ProductRecord:
    for row in rows:
        row.check_width()
        row.code("handle")
        if not _handle(row):
            raise BadRow(row.number, _("The row has no handle. Copy its product's handle to it."))
    first = next((row for row in rows if row["title"]), rows[0])
    said = {first.read("status", _yes), first.read("published", _yes)} - {None}
    category = first.path("category")
    record = ProductRecord(
        first.number,
        [],
        key=handle,
        name=first.name("title"),
        description=first["description"],
        published=all(said) if said else None,
        category=first.path("type") if category in ((), ("Uncategorized",)) else category,
    )
    sold = [row for row in rows if any(row[f] for f in ("value1", "price", "sku", "stock"))]
    used = [n for n in _OPTIONS if any(row[f"value{n}"] for row in sold)]
    if used == [1] and all(row["value1"].lower() in ("default title", "") for row in sold):
        used = []
    record.options = [next(filter(None, (r.name(f"option{n}") for r in rows)), "") for n in used]
    record.variants = [_variant(row, used, record.warnings) for row in sold]
    _read_taxable(rows, record)
    pictured = [row for row in rows if row["image"]]
    for row in sorted(pictured, key=lambda row: row.quantity("image_position") or len(rows)):
        record.pictures.setdefault(row["image"], row["image_alt"])
    return record


def _read_taxable(rows: list[Row], record: ProductRecord) -> None:
    """Shopify says it for each variant; here it belongs to the product."""
    said = {row.read("taxable", _yes) for row in rows} - {None}
    record.taxable = any(said) if said else None
    if len(said) > 1:
        reason = _("Only some of its variants are taxed in the file. Here VAT applies to them all.")
        record.warnings.append(Note(record.row, reason))


def _variant(row: Row, options: list[int], warnings: list[Note]) -> VariantRecord:
    variant = VariantRecord(
        row.number,
        row.code("sku"),
        choices=[row.name(f"value{n}") for n in options],
        price=row.price("price"),
        compare_at=row.price("compare_at"),
        grams=row.grams("grams"),
        picture_url=row["variant_image"],
    )
    if not all(variant.choices):
        raise BadRow(
            row.number, _("Each variant needs one value of each of the product's options.")
        )
    try:
        variant.barcode = row.code("barcode")
    except BadRow as fault:  # nothing is matched by barcode, so the product can do without
        warnings.append(Note(row.number, str(fault)))
    _read_stock(row, variant, warnings)
    return variant


def _read_stock(row: Row, variant: VariantRecord, warnings: list[Note]) -> None:
    if "tracker" in row and not row["tracker"]:
        variant.count = Count(None)
    elif row.read("oversell", _yes):
        variant.count = Count(None)
        reason = _("It continues selling when out of stock, so its stock is not tracked here.")
        warnings.append(Note(row.number, reason))
    elif (quantity := row.quantity("stock")) is None:
        variant.must_count = bool(row["tracker"])
    else:
        variant.count = Count(max(quantity, 0))
        if quantity < 0:
            warnings.append(Note(row.number, _("The quantity is below zero, so it is set to 0.")))


def _yes(text: str) -> bool:
    if text.lower() not in _YES | _NO:
        raise BadInput(_("This is not one of Shopify's values for the column."))
    return text.lower() in _YES
