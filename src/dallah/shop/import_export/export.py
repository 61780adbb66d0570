"""Streams the whole catalog as a sheet that the import can read back."""

import secrets
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import Any

from django.db.models.functions import Length

from dallah.infra.spreadsheets.csv_writer import Cell, csv_chunks
from dallah.infra.spreadsheets.xlsx import LONGEST_CELL, xlsx_chunks
from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.editing import load_edits
from dallah.shop.catalog.models import Product
from dallah.shop.import_export.baseline import write_baseline
from dallah.shop.import_export.cell_lists import (
    escaped,
    joined,
    joined_labelled_lists,
    joined_words,
)
from dallah.shop.import_export.field_names import ADDON_PARTS, OPTIONS, header_of
from dallah.shop.import_export.formats.addon_columns import addon_cells
from dallah.shop.import_export.formats.vat_reasons import reason_cell
from dallah.shop.import_export.records import LABEL_JOINT, Path, ProductRecord, VariantRecord
from dallah.shop.import_export.stored_records import StoredRecords
from dallah.shop.money import decimal_string
from dallah.shop.store.models import current_store
from dallah.shop.transfer.models import IssuedExport

_AT_ONCE = 200
_SEO_TEXTS = ("seo_title", "seo_title_en", "seo_description", "seo_description_en")
_FIELDS = [
    *("sku", "name", "price", "stock", "published", "category", "name_en", "category_en"),
    *(f"option{n}_{part}" for n in OPTIONS for part in ("name", "value", "name_en", "value_en")),
    *("compare_at", "sale_price", "sale_starts", "sale_ends", "barcode", "grams", "taxable"),
    *("featured", "shared_stock", "summary", "summary_en", "description", "description_en"),
    *("images", "image_alts", "variant_image", "dallah_handle", "stock_at_export"),
    *("cost", "brand", "brand_en", "tags", "tags_en", "attributes", "attributes_en", *_SEO_TEXTS),
    *("requires_shipping", "variant_taxable", "vat_reason", "variant_vat_reason"),
]
_LONG = ("description", "description_en")
_WORDS = {"ar": ("لا", "نعم"), "en": ("no", "yes")}

Cells = dict[str, Cell]


class Export:
    """Writes one row for each variant. A product's own fields are on its first row.

    In place of the name, its other rows have a label for the reader, which the import passes over.
    """

    def __init__(self, language: str, advance: Callable[[int], None] = lambda count: None) -> None:
        """`advance` is told each time that some more products have been written."""
        self._advance = advance
        self.products = self.variants = 0
        self._language, self._store, self._tree = language, current_store(), Tree()
        self._words = _WORDS[language]
        self._category_cells = lru_cache(maxsize=2048)(self._categories)
        self._token = IssuedExport.objects.create(token=secrets.token_hex(6)).token
        addons = Product.objects.exclude(addons=[]).values_list("addons", flat=True)
        self._most_addons = max(map(len, addons.iterator()), default=0)

    def chunks(self, kind: str) -> Iterator[bytes]:
        """`kind` is "csv" or "xlsx"."""
        if kind == "csv":
            return csv_chunks(self._rows())
        arabic = self._language == "ar"
        title = "المنتجات" if arabic else "Products"
        return xlsx_chunks(self._rows(), title=title, right_to_left=arabic)

    def _rows(self) -> Iterator[list[Cell]]:
        # No cell of Excel's holds the longest description that the shop does.
        sized = Product.objects.alias(**{f"{field}_size": Length(field) for field in _LONG})
        long = [f for f in _LONG if sized.filter(**{f"{f}_size__gt": LONGEST_CELL // 2}).exists()]
        addons = [f"addon{n + 1}_{part}" for n in range(self._most_addons) for part in ADDON_PARTS]
        fields = [*_FIELDS, *addons, *(f"{field}_rest" for field in long), "dallah_baseline"]
        yield [header_of(field, self._language) for field in fields]
        ids, last = Product.objects.order_by("pk").values_list("pk", flat=True), 0
        while some := list(ids.filter(pk__gt=last)[:_AT_ONCE]):
            for cells in self._of_products(some):
                for field in long:
                    cells[field], cells[f"{field}_rest"] = _halves(str(cells.get(field, "")))
                yield list(map(cells.get, fields))
            self._advance(len(some))
            last = some[-1]

    def _of_products(self, ids: list[int]) -> Iterator[Cells]:
        edits = load_edits(ids)
        stored = StoredRecords(edits.values(), self._path_of)
        for pk, edit in sorted(edits.items()):
            self.products += 1
            record = stored.record_of(edit)
            # It may have gained an add-on since the columns were counted.
            record.columns["addons"] = record.columns["addons"][: self._most_addons]
            cells = self._product(record, stored.category_ids[pk])
            for each, variant in zip(edit.variants, record.variants, strict=True):
                self.variants += 1
                baseline = write_baseline(self._token, (pk, each.variant.id), record, variant)
                cells = cells or {"name": record.name + LABEL_JOINT + " · ".join(variant.choices)}
                yield cells | self._variant(variant, record) | {"dallah_baseline": baseline}
                cells = {}

    def _path_of(self, category_id: int) -> Path:
        return tuple(category.name for category in self._tree.trail(category_id))

    def _categories(self, category_ids: tuple[int, ...]) -> Cells:
        trails = list(map(self._tree.trail, category_ids))
        paths = (" > ".join(escaped(c.name) for c in trail) for trail in trails)
        cells: Cells = {"category": joined(paths)}
        if any(category.name_en for trail in trails for category in trail):
            paths = (" > ".join(escaped(c.name_en) for c in trail) for trail in trails)
            cells["category_en"] = joined(paths)
        return cells

    def _product(self, record: ProductRecord, category_ids: list[int]) -> Cells:
        columns, pictures = record.columns, record.pictures or {}
        cells: Cells = {
            "name": record.name,
            "published": self._words[bool(record.published)],
            **self._category_cells(tuple(category_ids)),
        }
        if pictures:
            cells["images"] = joined(pictures)
            cells["image_alts"] = joined(map(escaped, pictures.values()))
        for field in ("name_en", "summary", "summary_en", *_LONG, *_SEO_TEXTS):
            cells[field] = columns[field]
        for field in ("taxable", "featured", "shared_stock"):
            cells[field] = self._words[columns[field]]
        cells["vat_reason"] = reason_cell(columns["vat_reason"], self._language)
        for n, name in enumerate(record.options, 1):
            cells |= {f"option{n}_name": name, f"option{n}_name_en": record.english[n - 1, ""]}
        for n, addon in enumerate(columns["addons"], 1):
            parts = addon_cells(addon, self._store.currency, self._words)
            cells |= {f"addon{n}_{part}": cell for part, cell in parts}
        return cells | _details(record)

    def _variant(self, variant: VariantRecord, record: ProductRecord) -> Cells:
        columns: dict[str, Any] = variant.columns | {"price": variant.price}
        quantity = variant.count.quantity if variant.count else None
        cells: Cells = {
            "dallah_handle": record.slug,
            "sku": variant.sku,
            "barcode": columns["barcode"],
            "grams": columns["grams"],
            "stock": quantity,
            "stock_at_export": quantity,
            "sale_starts": self._moment(columns["sale_starts"]),
            "sale_ends": self._moment(columns["sale_ends"]),
            "variant_image": variant.picture_url,
            "requires_shipping": self._words[columns["requires_shipping"]],
        }
        if columns["taxable"] is not None:
            cells["variant_taxable"] = self._words[columns["taxable"]]
            cells["variant_vat_reason"] = reason_cell(columns["vat_reason"], self._language)
        for field in ("price", "compare_at", "sale_price", "cost"):
            if (amount := columns[field]) is not None:
                cells[field] = Decimal(decimal_string(amount, self._store.currency))
        for n, choice in enumerate(variant.choices, 1):
            english = record.english.get((n - 1, choice))
            cells |= {f"option{n}_value": choice, f"option{n}_value_en": english}
        return cells

    def _moment(self, moment: datetime | None) -> str:
        local = moment.astimezone(self._store.time_zone) if moment else None
        return f"{local:%Y-%m-%d %H:%M:%S}".removesuffix(":00") if local else ""


def _details(record: ProductRecord) -> Cells:
    """Return the cells of the brand, the tags and the attributes, in both languages."""
    cells: Cells = {}
    if record.brand:
        cells = {"brand": record.brand["name"], "brand_en": record.brand["name_en"]}
    for key, suffix in (("name", ""), ("name_en", "_en")):
        if tags := record.columns["tags"]:
            cells[f"tags{suffix}"] = joined_words(tag[key] for tag in tags)
        if attributes := record.columns["attributes"]:
            lists = ((each[key], [value[key] for value in each["values"]]) for each in attributes)
            cells[f"attributes{suffix}"] = joined_labelled_lists(lists)
    return cells


def _halves(text: str) -> tuple[str, str]:
    """Split text that is too long for a cell between two letters, as the import trims cells."""
    if len(text.encode("utf-16-le")) // 2 <= LONGEST_CELL:
        return text, ""
    cuts = range(len(text) // 2, 0, -1)
    cut = next((at for at in cuts if not any(map(str.isspace, text[at - 1 : at + 1]))), cuts[0])
    return text[:cut], text[cut:]
