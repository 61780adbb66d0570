"""Works out the product edits for a batch of records, without locking or writing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.catalog.brand_names import BrandFinder
from dallah.shop.catalog.edits import Count, ProductEdit, tidy_and_check
from dallah.shop.catalog.models import OptionValue
from dallah.shop.catalog.queries import memberships_of
from dallah.shop.import_export.categories import CategoryResolver, check_path
from dallah.shop.import_export.galleries import Galleries, PlannedPictures
from dallah.shop.import_export.imported_stock import Figures, StockFigures
from dallah.shop.import_export.matching import Claims, Hit, Matches
from dallah.shop.import_export.merging import (
    differs,
    is_found_differently,
    merge,
    own_row_differs,
    speaks_for_product,
)
from dallah.shop.import_export.records import Note, Path, ProductRecord
from dallah.shop.import_export.since_preview import Previewed
from dallah.shop.import_export.three_way import Bases, ExportMerge, Merged, MergeRules

# The cost of writing each part, in units of one variant.
_PRODUCT, _PICTURE, _CATEGORY, _CHARACTERS_PER_UNIT = 2, 2, 3, 120


@dataclass
class ImportContext:
    """State that is shared by all the batches of one import."""

    claims: Claims
    filing: CategoryResolver
    english_categories: dict[Path, str]
    rules: MergeRules
    previewed: Previewed | None
    shared_counts: dict[int, Count] = field(default_factory=dict)
    late_clashes: list[Note] = field(default_factory=list)  # found in planning a product again
    slug_numbers: dict[str, int] = field(default_factory=dict)


@dataclass
class Change:
    """A planned change to one product, from one record or from several variant rows."""

    edit: ProductEdit
    stored: ProductEdit | None  # as it was before
    records: list[ProductRecord] = field(default_factory=list)
    basis: set[Hit] = field(default_factory=set)
    saves: int = 0  # how many records change the product, rather than only a stock figure
    paths: list[Path] | None = None
    homes: list[Path] = field(default_factory=list)  # the categories that `paths` replace
    bases: Bases = field(default_factory=dict)
    hanging: PlannedPictures | None = None
    figures: Figures = field(default_factory=dict)
    new_categories: int = 0

    @property
    def cost(self) -> int:
        if not self.saves:
            return 1
        product, pictures = self.edit.product, self.hanging.gallery if self.hanging else None
        text = len(product.description) + len(product.description_en)
        parts = len(pictures or ()) * _PICTURE + self.new_categories * _CATEGORY
        return _PRODUCT + len(self.edit.variants) + parts + text // _CHARACTERS_PER_UNIT


class PlannedRecord(NamedTuple):
    stored: ProductEdit | None
    change: Change | None  # `None` if the product stays as it is
    warnings: list[Note]
    kept_stock: int = 0
    clashes: Sequence[Note] = ()


class Plan:
    def __init__(self, records: Sequence[ProductRecord], run: ImportContext) -> None:
        self._run, self._now = run, timezone.now()
        self._matches = matches = Matches(records, run.claims)
        self._galleries = Galleries(records, matches.edits)
        self._stock = StockFigures(
            matches.edits.values(), run.shared_counts, run.previewed, reset=run.rules.reset_stock
        )
        self._exports = ExportMerge(records, matches.edits, run.filing.path_of, run.rules)
        brands = (record.brand for record in records if record.brand and matches.edits)
        self._brands = BrandFinder(name for b in brands for name in (b["name"], b["name_en"]))
        self._homes: dict[int, set[int]] = {}
        for product_id, category_id in memberships_of(matches.edits):
            self._homes.setdefault(product_id, set()).add(category_id)
        self.changes: dict[int, Change] = {}

    def add(self, record: ProductRecord) -> PlannedRecord:
        """Plan one record. If it raises `BadInput`, nothing has been planned for that record."""
        merged = Merged(record)
        if record.baseline:
            merged = self._exports.merge(record, record.baseline)
        warnings = record.warnings + merged.warnings
        if merged.record is None:
            return PlannedRecord(None, None, warnings, clashes=merged.clashes)
        return self._add(record, merged.record, merged, warnings)

    def _add(
        self, given: ProductRecord, record: ProductRecord, merged: Merged, warnings: list[Note]
    ) -> PlannedRecord:
        """`given` is the file's record, and `record` is what is left of it after merging."""
        stored = self._matches.find(record)
        edit, paired = merge(record, stored, warnings, self._now)
        if record.brand is not None and speaks_for_product(record, edit):
            edit.brand = self._new_brand(record, record.brand, edit, warnings)
        figures, kept = self._stock.merge(record, edit, paired, warnings)
        if stored:
            self._stock.put_back_on_sale(record, edit, paired, warnings)
        tidy_and_check(edit)
        paths = self._new_homes(record, edit)
        hanging = self._galleries.plan(record, edit.product, paired, warnings)
        saves = not stored or paths is not None or bool(hanging) or differs(edit, stored)
        if not saves and not figures and not merged.bases:
            return PlannedRecord(stored, None, warnings, kept, merged.clashes)
        if saves:
            self._check_as_previewed(record, stored, merged)
        change = self.changes.setdefault(edit.product.id or -record.row, Change(edit, stored))
        if stored:
            earlier = change.edit if change.records else None
            edit.rewrite = bool(earlier and earlier.rewrite) or own_row_differs(edit, stored)
            edit.reindex = bool(earlier and earlier.reindex) or paths is not None
            edit.reindex = edit.reindex or is_found_differently(edit, stored)
            self._matches.edits[edit.product.id] = edit  # a later row may be another variant
        change.edit = edit
        change.records.append(given)
        change.basis |= self._matches.candidates.of(given)
        change.saves += saves
        change.figures |= figures
        change.bases |= merged.bases
        if paths is not None:
            change.paths = paths
            change.homes = list(map(self._run.filing.path_of, self._homes.get(edit.product.id, ())))
            change.new_categories = sum(len(p) for p in paths if not self._run.filing.find(p))
        if hanging and change.hanging:
            hanging.gallery = hanging.gallery or change.hanging.gallery
            hanging.of_variants |= change.hanging.of_variants
        change.hanging = hanging or change.hanging
        return PlannedRecord(stored, change if saves else None, warnings, kept, merged.clashes)

    def _check_as_previewed(
        self, record: ProductRecord, stored: ProductEdit | None, merged: Merged
    ) -> None:
        # A merge notices for itself what has changed, unless it is told to overwrite that.
        is_merged = record.baseline and all(each.baseline for each in record.variants)
        is_safe = is_merged and not (merged.clashes and self._run.rules.overwrite)
        if self._run.previewed and not is_safe:
            self._run.previewed.check(record, stored)

    def _new_brand(
        self, record: ProductRecord, names: OptionValue, edit: ProductEdit, warnings: list[Note]
    ) -> OptionValue | None:
        """Return the brand to give the product, or None if it has the file's already."""
        brand_id = edit.product.brand_id
        if not names["name"]:
            return names if brand_id else None
        found = self._brands.find(names["name"], names["name_en"])
        if found is None or found.id != brand_id:
            return names
        if record.exact and not self._brands.find(names["name"]):
            return OptionValue(name=names["name"], name_en="")  # the old brand's English was left
        if record.exact and names["name_en"] not in ("", found.name_en):
            reason = _("The brand keeps its English name. Change that on the brand's own page.")
            warnings.append(Note(record.row, reason))
        return None

    def _new_homes(self, record: ProductRecord, edit: ProductEdit) -> list[Path] | None:
        """Return the product's new categories, or None if it is already in the file's."""
        if record.categories is None or not speaks_for_product(record, edit):
            return None
        for path in record.categories:
            check_path(path)
        wanted = set(map(self._run.filing.find, record.categories))
        homes = self._homes.get(edit.product.id, set())
        stays = wanted == homes if record.exact else wanted <= homes
        return None if stays else record.categories
