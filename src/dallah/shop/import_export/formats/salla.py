"""Salla's product sheet, as tools that copy its template describe it."""

from collections.abc import Collection, Iterator

from django.utils.translation import gettext as _

from dallah.shop.import_export.field_names import OPTIONS, common_fields
from dallah.shop.import_export.formats import families
from dallah.shop.import_export.formats.cells import Cells
from dallah.shop.import_export.formats.details import add_attributes, attribute
from dallah.shop.import_export.records import SOLD_OUT, BadRow, ProductRecord
from dallah.shop.import_export.sheet import Row, header_key, header_keys

NAME = "salla"

_HEADERS = {
    "id": ("No.",),
    "type": ("النوع",),
    "kind": ("نوع المنتج",),
    "calories": ("السعرات الحرارية",),
    "summary": ("العنوان الترويجي",),
    **{f"option{n}_name": (f"[{n}] الاسم",) for n in OPTIONS},
    **{f"option{n}_value": (f"[{n}] القيمة",) for n in OPTIONS},
    **{f"look{n}": (f"[{n}] الصورة / اللون",) for n in OPTIONS},
}
_SOLD_OUT_WORDS = ("نفد", "نفذ", "out")
_NOT_SHIPPED = ("رقمي", "خدمة", "حجوزات")  # in the name of a kind of product
_ID_DIGITS = 6  # fewer, and the column only numbers the rows


def fields(currency: str) -> dict[str, str]:
    return common_fields(currency) | header_keys(_HEADERS)


def fits(found: Collection[str], *, others: bool) -> bool:
    telling = {"kind", "requires_shipping", "look1", "option1_value"}.intersection(found)
    return "type" in found and "name" in found and bool(telling)


def records(cells: Cells) -> Iterator[ProductRecord | BadRow]:
    cells.category_separators = ","
    return cells.each(
        families.families(cells.sheet, _is_variant), lambda rows: _product(cells, rows)
    )


def _is_variant(row: Row) -> bool:
    return header_key(row["type"]) in ("خيار", "option", "variant")


def _is_sold_out(row: Row) -> bool:
    return row["published"].lower().startswith(_SOLD_OUT_WORDS)


def _product(cells: Cells, rows: list[Row]) -> ProductRecord:
    first = rows[0]
    if _is_variant(first):
        raise BadRow(first.number, _("The variant has no product above it. Add the product's row."))
    if is_sold_out := _is_sold_out(first):
        first["published"] = "yes"
    if not first["requires_shipping"] and any(word in first["kind"] for word in _NOT_SHIPPED):
        first["requires_shipping"] = "no"
    for row in rows[1:]:
        looks = {f"look{n}": row[f"look{n}"] for n in OPTIONS if row[f"look{n}"]}
        cells.passed_over.update(field for field, look in looks.items() if "://" not in look)
        row["variant_image"] = next((x for x in (*looks.values(), row["images"]) if "://" in x), "")
    sold = rows[1:] or rows
    record = families.product(cells, rows, sold)
    for row, variant in zip(sold, record.variants, strict=True):
        if variant.count is None and (is_sold_out or _is_sold_out(row)):
            variant.count = SOLD_OUT
        elif variant.count is None:
            variant.is_available = bool(record.published)
    if first["calories"] not in ("", "0"):
        add_attributes(first, record, [attribute(_HEADERS["calories"][0], [first["calories"]])])
    if first["id"].isdigit() and len(first["id"]) >= _ID_DIGITS:
        record.key = f"salla:{first['id']}"
    return record
