"""Parses the product and variant cells that all formats have in common."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import tzinfo
from itertools import zip_longest

from django.utils.text import Truncator
from django.utils.translation import gettext as _

from dallah.shop.catalog.categories import MAX_DEPTH
from dallah.shop.catalog.descriptions import clean_description, plain_text
from dallah.shop.catalog.edits import Count, check_quantity
from dallah.shop.catalog.models import MAX_STOCK
from dallah.shop.import_export import cell_lists
from dallah.shop.import_export.dates import Dates
from dallah.shop.import_export.description_pictures import find_description_pictures
from dallah.shop.import_export.field_names import OPTIONS
from dallah.shop.import_export.formats.addon_columns import read_addons
from dallah.shop.import_export.formats.details import DETAIL_FIELDS, lenient, read_details
from dallah.shop.import_export.formats.switches import yes
from dallah.shop.import_export.formats.vat_reasons import parse_reason
from dallah.shop.import_export.formats.weights import grams_of
from dallah.shop.import_export.records import (
    BadRow,
    Note,
    Path,
    ProductRecord,
    VariantRecord,
    excerpt,
)
from dallah.shop.import_export.sheet import Row, Sheet
from dallah.shop.refusal import BadInput

_UNLIMITED = re.compile(r"unlimited|infinite|∞|غير محدود[ةه]?|لا محدود|لا ?نهائي", re.IGNORECASE)
_NAMES = ("name_en", "summary", "summary_en")
_TEXTS = ("description", "description_en")
REDUCTIONS = ("compare_at", "sale_price", "sale_starts", "sale_ends")
_SWITCHES = ("taxable", "featured", "shared_stock")
_VARIANT_DETAILS = ("cost", "requires_shipping", "variant_taxable", "variant_vat_reason")
# What WordPress calls the category of a product that has none.
_NO_CATEGORY = {
    (name,)
    for name in (
        *("Uncategorized", "غير مصنف", "Non classé", "Sin categorizar", "Unkategorisiert"),
        *("Senza categoria", "Geen categorie", "Sem categoria", "Bez kategorii", "Без категорії"),
    )
}


class Cells:
    """Parses rows into records.

    With `exact`, a blank cell clears its field. Otherwise a blank clears only the fields of a price
    reduction.
    """

    def __init__(self, sheet: Sheet, zone: tzinfo) -> None:
        self.sheet = sheet
        self.exact = False
        self.category_separators = ""  # unless the format has its own, each cell's are guessed
        self.passed_over: set[str] = set()  # the fields of which some cell was not used
        self._said: set[str] = set()
        self._has_details = not sheet.columns.keys().isdisjoint(DETAIL_FIELDS)
        self._has_variant_details = not sheet.columns.keys().isdisjoint(_VARIANT_DETAILS)
        self.english_categories: dict[Path, str] = {}
        self._dates = Dates(zone, sheet.cells("sale_starts", "sale_ends"))
        self._names, self._texts, self._switches, self._reductions = (
            [field for field in fields if field in sheet.columns]
            for fields in (_NAMES, _TEXTS, _SWITCHES, REDUCTIONS)
        )
        self._weighed = any(
            each in sheet.columns for each in ("grams", "kilograms", "pounds", "ounces", "weight")
        )

    def each(
        self, groups: Iterable[list[int]], read: Callable[[list[Row]], ProductRecord]
    ) -> Iterator[ProductRecord | BadRow]:
        """Yield a record for each group of line offsets. One bad row rejects its whole product."""
        for offsets in groups:
            rows = list(map(self.sheet.row_at, offsets))
            numbers = [row.number for row in rows]
            try:
                for row in rows:
                    row.check_width()
                record = read(rows)
            except BadInput as fault:
                message = str(fault)
                if len(rows) > 1:
                    name = excerpt(rows[0]["name"] or rows[0]["handle"] or rows[0]["sku"])
                    message += " " + _("The whole product “%(name)s” was skipped.") % {"name": name}
                skipped = BadRow(getattr(fault, "row", numbers[0]), message, numbers)
                skipped.product_name = rows[0]["name"]
                yield skipped
            else:
                record.rows = numbers
                for row in rows:
                    if row.warnings:  # a cell that was read twice has warned twice
                        record.warnings += dict.fromkeys(row.warnings)
                yield record

    def product(self, row: Row) -> ProductRecord:
        """Parse a product's fields, apart from its key, options and variants."""
        record = ProductRecord(row.number, [], name=row.name("name"), exact=self.exact)
        for field in self._names:
            if self.exact or row[field]:
                record.columns[field] = row.name(field)
        for field in self._texts:
            if self.exact or row[field]:
                record.columns[field] = (row.read(field, str) or "") + row[f"{field}_rest"]
        for field in self._switches:
            if row.get(field):
                record.columns[field] = row.read(field, yes)
        record.published = row.read("published", yes)
        if self._gives(row, "category") or row.get("subcategory"):
            record.categories = self._categories(row)
        if "images" in row and (self.exact or row["images"]):
            addresses = cell_lists.addresses_of(row["images"])
            alts = cell_lists.items_of(row["image_alts"]) if row["image_alts"] else []
            record.pictures = dict(zip_longest(addresses, alts[: len(addresses)], fillvalue=""))
        self._read_product_details(row, record)
        return record

    def _read_product_details(self, row: Row, record: ProductRecord) -> None:
        if self._texts or self._names:
            find_description_pictures(record)
        if self._has_details:
            read_details(row, record)
        if "addon1_name" in row and ((addons := read_addons(row)) or self.exact):
            record.columns["addons"] = addons
        if "vat_reason" in row:
            record.columns |= self._vat_reason(row, record, "vat_reason")

    def _vat_reason(self, row: Row, record: ProductRecord, field: str) -> dict[str, str]:
        """Other programs allow any text as the reason, so an unknown one is only a warning."""
        if not self._gives(row, field):
            return {}
        reason = lenient(row, record, lambda: row.read(field, parse_reason)) if row[field] else ""
        return {} if reason is None else {"vat_reason": reason}

    def warn_once(self, row: Row, reason: str) -> None:
        """Give a warning that holds for the whole file at the first row that it concerns."""
        if reason not in self._said:
            self._said.add(reason)
            row.warn(reason)

    def _categories(self, row: Row) -> list[Path]:
        text, separators = row.name("category"), self.category_separators
        paths = cell_lists.paths_of(text, separators)
        if len(paths) > 1 and not separators and "|" not in text:
            reason = _("Commas were taken to separate categories. In a name, write \\, instead.")
            if cell_lists.has_semicolons(text):
                reason = _(
                    "Semicolons were taken to separate categories. In a name, write \\; instead."
                )
            self.warn_once(row, reason)
        if english := row.name("category_en"):
            others = cell_lists.paths_of(english, self.category_separators)
            for path, names in zip(paths, others, strict=False):
                for depth, name in enumerate(names if len(names) == len(path) else (), 1):
                    if 0 < len(name) <= 100:
                        self.english_categories.setdefault(path[:depth], name)
        if len(paths) == 1 and row["subcategory"]:
            below = cell_lists.paths_of(row.name("subcategory"), separators)
            paths = tuple((*paths[0], *path) for path in below)
        elif row["subcategory"]:
            self.passed_over.add("subcategory")
        named = (tuple(filter(None, path))[:MAX_DEPTH] for path in paths)
        return [path for path in named if path and (self.exact or path not in _NO_CATEGORY)]

    def prices(self, row: Row) -> VariantRecord:
        """Parse only the price and its reduction, as on the row of a product with variants."""
        variant = VariantRecord(row.number, price=row.rounded_price("price"))
        self._read_reductions(row, variant)
        return variant

    def _read_reductions(self, row: Row, variant: VariantRecord) -> None:
        columns = variant.columns
        for field in self._reductions:
            if row[field] in ("", "-", "–", "—"):
                columns[field] = None
            elif field in ("compare_at", "sale_price"):
                columns[field] = row.rounded_price(field) or None
            else:
                starts = field == "sale_starts"
                columns[field] = row.read(field, self._dates.start if starts else self._dates.end)

    def variant(self, row: Row, record: ProductRecord) -> VariantRecord:
        """Parse a variant's fields, apart from its stock and option values."""
        variant = VariantRecord(
            row.number, row.code("sku", exact=self.exact), price=row.rounded_price("price")
        )
        columns, warnings = variant.columns, record.warnings
        if self._reductions:
            self._read_reductions(row, variant)
        if self._weighed and (grams := grams_of(row, warnings)) is not None:
            columns["grams"] = grams
        if "barcode" in row and (self.exact or row["barcode"]):
            try:
                columns["barcode"] = row.code("barcode", exact=self.exact)
            except BadRow as fault:  # nothing is matched by barcode, so the product can do without
                warnings.append(Note(row.number, str(fault)))
        if "variant_image" in row and (self.exact or row["variant_image"]):
            variant.picture_url = row["variant_image"]
        if self._has_variant_details:
            self._read_variant_details(row, record, variant)
        return variant

    def _read_variant_details(
        self, row: Row, record: ProductRecord, variant: VariantRecord
    ) -> None:
        columns, numbers = variant.columns, self.sheet.numbers
        # Averaged costs have many decimals, so rounding one is not worth a warning.
        cost = lenient(row, record, lambda: row.read("cost", numbers.rounded_price))
        if cost or (self.exact and "cost" in row):
            # Other programs write 0 for a cost that nobody has entered.
            columns["cost"] = cost[0] if cost and (cost[0] or self.exact) else None
        shipped = lenient(row, record, lambda: row.read("requires_shipping", yes))
        if shipped is not None:
            columns["requires_shipping"] = shipped
        if self._gives(row, "variant_taxable"):
            columns["taxable"] = row.read("variant_taxable", yes)
        columns |= self._vat_reason(row, record, "variant_vat_reason")

    def count(self, row: Row, warnings: list[Note] | None = None) -> Count | None:
        """Parse a quantity. With `warnings`, a negative one from an oversold shop becomes 0."""
        if not row["stock"]:
            return Count(None) if self.exact and "stock" in row else None
        if _UNLIMITED.fullmatch(row["stock"]):
            return Count(None)
        quantity = row.quantity("stock") or 0
        if quantity < 0 and warnings is not None:
            warnings.append(Note(row.number, _("The quantity is below zero, so it is set to 0.")))
            quantity = 0
        if not 0 <= quantity <= MAX_STOCK:
            row.read("stock", lambda _text: check_quantity(quantity))
        seen = row.quantity("stock_at_export") if self.exact else None
        return Count(quantity, seen if seen is not None and 0 <= seen <= MAX_STOCK else None)

    def options(self, record: ProductRecord, rows: list[Row], sold: list[Row]) -> None:
        """`sold` are the rows of the record's variants. Any of `rows` may name an option."""
        used = [n for n in OPTIONS if any(row[f"option{n}_value"] for row in sold)]
        for at, n in enumerate(used):
            named = next((row for row in rows if row[f"option{n}_name"]), rows[0])
            record.options.append(named.name(f"option{n}_name"))
            if self._gives(named, f"option{n}_name_en"):
                record.english[at, ""] = named.name(f"option{n}_name_en")
            for row, variant in zip(sold, record.variants, strict=True):
                if not (value := row.name(f"option{n}_value")):
                    reason = _("Each variant needs one value of each of the product's options.")
                    raise BadRow(row.number, reason)
                variant.choices.append(value)
                if self._gives(row, f"option{n}_value_en") and not record.english.get((at, value)):
                    record.english[at, value] = row.name(f"option{n}_value_en")
        if len(sold) > 1 and not used:
            raise BadRow(
                sold[1].number, _("Two variants have the same options. Change or remove one.")
            )

    def _gives(self, row: Row, field: str) -> bool:
        return field in row and bool(self.exact or row[field])


LONGEST_SUMMARY = 200


def fit_summaries(record: ProductRecord) -> None:
    """Truncate a long summary, and put its full text at the start of the description."""
    for short, long in (("summary", "description"), ("summary_en", "description_en")):
        text = record.columns.get(short, "")
        if "<" in text or "&" in text or len(text) > LONGEST_SUMMARY:
            html = clean_description(text)
            record.columns[short] = plain = plain_text(html)
            if len(plain) > LONGEST_SUMMARY:
                record.columns[short] = Truncator(plain).chars(LONGEST_SUMMARY, "…")[
                    :LONGEST_SUMMARY
                ]
                record.columns[long] = html + clean_description(record.columns.get(long, ""))
