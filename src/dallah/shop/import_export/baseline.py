"""What each row of an export held when it was written, so that an import can tell what was edited.

The cell `dallah_baseline` has the export's token, the ids of the product and the variant, the
quantity, and a checksum of each of the row's parts. Checksums are of values and not of text, so a
spreadsheet may write `120` for `120.00`. The layout and the order of the parts are stored formats:
add to their ends only.
"""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from zlib import crc32

from django.utils.translation import gettext as _

from dallah.shop.import_export.records import Baseline, ProductRecord, VariantRecord
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line

PRODUCT_COLUMNS = (
    *("name_en", "summary", "summary_en", "description", "description_en", "taxable", "featured"),
    *("shared_stock", "seo_title", "seo_title_en", "seo_description", "seo_description_en"),
    *("tags", "attributes", "addons", "vat_reason"),
)
VARIANT_COLUMNS = (
    *("compare_at", "sale_price", "sale_starts", "sale_ends", "barcode", "grams", "cost"),
    *("requires_shipping", "taxable", "vat_reason"),
)
_PRODUCT_PARTS = ("name", "published", "category", "images", "brand", "options", *PRODUCT_COLUMNS)
_VARIANT_PARTS = ("sku", "price", "choices", "variant_image", *VARIANT_COLUMNS)
_CELL = re.compile(
    r"x([0-9a-f]{12})/([0-9]{1,18})/([0-9]{1,18})/([0-9]{0,10})/(\w*)/([\w.]+)/([\w.]*)/x", re.ASCII
)

Parts = dict[str, Any]


def product_parts(record: ProductRecord) -> Parts:
    """Return the values that the record gives. Each can be edited without touching the others."""
    names = enumerate(record.options)
    parts = {
        "name": record.name or None,
        "published": record.published,
        "category": record.categories and sorted(record.categories),
        "images": record.pictures and list(record.pictures.items()),
        "brand": record.brand,
        "options": [(name, record.english.get((at, ""), "")) for at, name in names] or None,
    }
    return {part: value for part, value in parts.items() if value is not None} | record.columns


def variant_parts(variant: VariantRecord, record: ProductRecord) -> Parts:
    choices = enumerate(variant.choices)
    parts = {
        "sku": variant.sku or None,
        "price": variant.price,
        "choices": [(name, record.english.get((at, name), "")) for at, name in choices] or None,
        "variant_image": variant.picture_url,
    }
    return {part: value for part, value in parts.items() if value is not None} | variant.columns


def checksum(value: Any) -> str:
    if not value and value != 0:
        return ""
    if isinstance(value, bool):
        return "y" if value else "n"
    return f"{crc32(_plain(value).encode(errors='replace')):x}"


def _plain(value: Any) -> str:
    if isinstance(value, str):
        return one_line(value)
    if isinstance(value, int):
        return str(value)
    if isinstance(value, datetime):
        return str(int(value.timestamp()))
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, (list, tuple)):
        return "\x02" + "\0".join(map(_plain, value)) + "\x03"
    return str(value)


def write_baseline(
    export: str, ids: tuple[int, int], record: ProductRecord, variant: VariantRecord
) -> str:
    """`ids` are the product's and the variant's. The first row also has the product's parts."""
    quantity = variant.count.quantity if variant.count else None
    pieces = (
        *(f"x{export}", *ids, "" if quantity is None else quantity, checksum(record.slug)),
        _checksums(_VARIANT_PARTS, variant_parts(variant, record)),
        _checksums(_PRODUCT_PARTS, product_parts(record)) if variant is record.variants[0] else "",
        "x",  # a spreadsheet would count a closing number up in a row that is filled down
    )
    return "/".join(map(str, pieces))


def _checksums(names: tuple[str, ...], parts: Mapping[str, Any]) -> str:
    return ".".join(map(checksum, map(parts.get, names)))


def read_baseline(text: str, handle: str) -> Baseline | None:
    """Return None for a row that was copied to a product with another handle."""
    if not (found := _CELL.fullmatch(text)):
        raise BadInput(_("This cell must stay as it was exported. Export the products again."))
    if found[5] != checksum(handle):
        return None
    quantity = int(found[4]) if found[4] else None
    return Baseline(found[1], int(found[2]), int(found[3]), quantity, found[6], found[7])


def has_product_parts(text: str) -> bool:
    """True if this is the cell of a row that was exported with its product's own fields."""
    return not text.endswith("//x")


def product_checksums(baseline: Baseline) -> dict[str, str]:
    listed = baseline.of_product.split(".") if baseline.of_product else ()
    return dict(zip(_PRODUCT_PARTS, listed, strict=False))


def variant_checksums(baseline: Baseline) -> dict[str, str]:
    return dict(zip(_VARIANT_PARTS, baseline.of_variant.split("."), strict=False))
