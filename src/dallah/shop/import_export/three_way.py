"""Merges an edited export of this shop with what has happened in the shop since.

Each part of a row is compared with its base: what the export held, or else what an import of the
same export last took. A part that the file has not edited keeps the shop's value. One that both
sides have changed, to different values, is a clash, which the shop wins unless told otherwise.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils.functional import cached_property
from django.utils.translation import gettext as _

from dallah.infra.database.rows import new_row, values_among
from dallah.infra.database.writes import insert
from dallah.shop.catalog.descriptions import clean_description
from dallah.shop.catalog.edits import Count, ProductEdit
from dallah.shop.import_export import clashes
from dallah.shop.import_export.baseline import (
    Parts,
    checksum,
    product_checksums,
    product_parts,
    variant_checksums,
    variant_parts,
)
from dallah.shop.import_export.imported_stock import unequal_shared_stock
from dallah.shop.import_export.records import Baseline, Note, Path, ProductRecord, VariantRecord
from dallah.shop.import_export.stored_records import StoredRecords
from dallah.shop.import_export.variant_matching import other_options
from dallah.shop.transfer.models import MergeBase

Bases = dict[str, dict[str, Any]]  # the `parts` of `MergeBase` rows, by their keys


@dataclass(frozen=True)
class MergeRules:
    currency: str
    reset_stock: bool = False
    overwrite: bool = False  # the file wins each clash


@dataclass
class Merged:
    record: ProductRecord | None  # `None` if the file changes nothing in the product
    clashes: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)
    bases: Bases = field(default_factory=dict)  # to store along with the change


class ExportMerge:
    """Merges one batch of records. Only those with a `baseline` may be given to `merge`."""

    def __init__(
        self,
        records: Sequence[ProductRecord],
        edits: Mapping[int, ProductEdit],
        path_of: Callable[[int], Path],
        rules: MergeRules,
    ) -> None:
        self._edits, self._path_of, self._rules = dict(edits), path_of, rules
        keys = [_key(record.baseline) for record in records if record.baseline]
        self._bases: Bases = dict(values_among(MergeBase, "key", keys, "key", "parts"))

    @cached_property
    def _stored(self) -> StoredRecords:
        return StoredRecords(self._edits.values(), self._path_of)

    def merge(self, record: ProductRecord, baseline: Baseline) -> Merged:
        key = _key(baseline)
        merge = _ProductMerge(record, baseline, self._bases.get(key, {}), self._rules)
        if (edit := self._edits.get(baseline.product_id)) is None:
            return merge.with_deleted()
        if not merge.is_edited and not self._rules.reset_stock:
            return Merged(None)
        ids = [each.variant.id for each in edit.variants]
        merged = merge.with_stored(self._stored.record_of(edit), ids)
        if merge.taken != self._bases.get(key, {}):
            merged.bases[key] = merge.taken
        return merged


def remember_bases(bases: Iterable[Bases]) -> None:
    latest = {key: parts for each in bases for key, parts in each.items()}
    insert([new_row(MergeBase, key=key, parts=each) for key, each in latest.items()], replace=True)


def _key(baseline: Baseline) -> str:
    return f"{baseline.export}/{baseline.product_id}"


@dataclass
class _Side:
    """The file's side of a product's own fields, or of one variant."""

    row: int
    prefix: str  # of its entries in a `MergeBase`
    base: dict[str, Any]  # a checksum for each part, and the quantity as `stock`
    edited: Parts


class _ProductMerge:
    def __init__(
        self, record: ProductRecord, baseline: Baseline, taken: dict[str, Any], rules: MergeRules
    ) -> None:
        self._record, self._rules, self.taken = record, rules, dict(taken)
        self._result = Merged(None)
        self._own = self._side(record.row, "", product_checksums(baseline), product_parts(record))
        originals: dict[int, _Side] = {}
        for variant in record.variants:
            if (its := variant.baseline) and _key(its) == _key(baseline):
                side = self._variant_side(variant, its)
                # A row that was copied to add a variant has a new SKU, or else comes later.
                rival = originals.get(its.variant_id)
                is_new = "sku" in side.edited and "choices" in side.edited
                if not is_new and (rival is None or len(side.edited) < len(rival.edited)):
                    originals[its.variant_id] = side
        # By row, with the variant's id.
        self._sides = {side.row: (pk, side) for pk, side in originals.items()}

    def _side(self, row: int, prefix: str, exported: dict[str, Any], parts: Parts) -> _Side:
        base = {part: self.taken.get(prefix + part, each) for part, each in exported.items()}
        edited = {
            part: value
            for part, value in parts.items()
            if part in base and checksum(value) != base[part]
        }
        return _Side(row, prefix, base, edited)

    def _variant_side(self, variant: VariantRecord, baseline: Baseline) -> _Side:
        prefix, parts = f"{baseline.variant_id}.", variant_parts(variant, self._record)
        side = self._side(variant.row, prefix, variant_checksums(baseline), parts)
        side.base["stock"] = self.taken.get(prefix + "stock", baseline.quantity)
        if variant.count and variant.count.quantity != side.base["stock"]:
            side.edited["stock"] = variant.count.quantity
        return side

    @property
    def is_edited(self) -> bool:
        if len(self._sides) < len(self._record.variants) or self._own.edited:
            return True
        return any(side.edited for _pk, side in self._sides.values())

    def with_deleted(self) -> Merged:
        self._note_deleted(self._record.row, is_edited=self.is_edited)
        if self.is_edited and self._rules.overwrite:
            variants = [replace(each, baseline=None) for each in self._record.variants]
            self._result.record = replace(self._record, variants=variants, baseline=None)
        return self._result

    def _note_deleted(self, row: int, *, is_edited: bool) -> None:
        if is_edited:
            self._result.clashes.append(clashes.deleted(row, overwrite=self._rules.overwrite))
        else:
            reason = _("It was deleted after the export, and stays deleted.")
            self._result.warnings.append(Note(row, reason))

    def with_stored(self, now: ProductRecord, variant_ids: list[int]) -> Merged:
        """Return a record of the product as it is, but for the edits that are taken."""
        record, won = self._record, self._take(self._own, product_parts(now))
        merged = replace(
            record,
            name=won.get("name", now.name),
            published=won.get("published", now.published),
            columns={column: won[column] for column in record.columns if column in won},
            categories=record.categories if "category" in won else None,
            pictures=record.pictures if "images" in won else None,
            brand=won.get("brand"),
            options=record.options if "options" in won else now.options,
            english={
                at: name for at, name in record.english.items() if "options" in won and not at[1]
            },
            variants=[],
        )
        if "description" not in won and "description_en" not in won:
            merged.description_pictures = None
        if record.columns.get("shared_stock"):
            self._check_shared_stock()
        stored = dict(zip(variant_ids, now.variants, strict=True))
        for variant in record.variants:
            pk, side = self._sides.get(variant.row, (0, None))
            if side and pk in stored:
                merged.variants.append(self._variant(variant, side, stored[pk], now, merged))
                continue
            if side:
                self._note_deleted(variant.row, is_edited=bool(side.edited))
            if not side or (side.edited and self._rules.overwrite):
                merged.variants.append(replace(variant, baseline=None))
                self._take_english(variant, merged)
        if misfit := [each for each in merged.variants if len(each.choices) != len(merged.options)]:
            raise other_options(misfit[0].row)
        self._result.record = merged
        return self._result

    def _check_shared_stock(self) -> None:
        counted = [each for each in self._record.variants if each.count]
        for each in counted:
            if each.count and counted[0].count and each.count.quantity != counted[0].count.quantity:
                raise unequal_shared_stock(each.row)

    def _take(self, side: _Side, now: Parts) -> Parts:
        """Return the edits that are to be made, and note the clashes."""
        won = {}
        for part, value in side.edited.items():
            if part == "stock":
                continue
            wanted, stored = checksum(value), checksum(now.get(part))
            expected = (side.base[part], wanted, self.taken.get(f"cleaned {part}"))
            if stored in expected or self._clash(side, part, now.get(part)):
                won[part], self.taken[side.prefix + part] = value, wanted
                if part.startswith("description"):  # the shop does not store it as it was written
                    self.taken[f"cleaned {part}"] = checksum(clean_description(value))
        return won

    def _clash(self, side: _Side, part: str, stored: Any) -> bool:
        """Note a clash, and return whether the file wins it."""
        rules, values = self._rules, (side.edited[part], stored)
        note = clashes.both_changed(
            side.row, part, values, rules.currency, overwrite=rules.overwrite
        )
        self._result.clashes.append(note)
        return rules.overwrite

    def _variant(
        self,
        given: VariantRecord,
        side: _Side,
        stored: VariantRecord,
        now: ProductRecord,
        merged: ProductRecord,
    ) -> VariantRecord:
        won = self._take(side, variant_parts(stored, now))
        if "choices" in won:
            self._take_english(given, merged)
        # A new list of pictures replaces the old, and must not lose the variant's.
        picture = None if merged.pictures is None else stored.picture_url
        count = self._count(given, side, stored)
        was_shared = now.columns["shared_stock"]
        if count is None and merged.columns.get("shared_stock", was_shared) != was_shared:
            count = given.count and Count(given.count.quantity)  # only the file can divide a stock
        return replace(
            given,
            sku=won.get("sku", stored.sku),
            choices=given.choices if "choices" in won else stored.choices,
            price=won.get("price"),
            columns={column: won[column] for column in given.columns if column in won},
            picture_url=won.get("variant_image", picture),
            count=count,
        )

    def _take_english(self, variant: VariantRecord, merged: ProductRecord) -> None:
        english = self._record.english
        merged.english |= {at: english[at] for at in enumerate(variant.choices) if at in english}

    def _count(self, given: VariantRecord, side: _Side, stored: VariantRecord) -> Count | None:
        """An edited quantity changes the stock by as much as the cell was changed."""
        if given.count is None or not ("stock" in side.edited or self._rules.reset_stock):
            return None
        base, wanted = side.base["stock"], given.count.quantity
        now = stored.count.quantity if stored.count else None
        if self._rules.reset_stock:
            base = None
        elif (base is None) != (now is None) and wanted != now:  # its tracking was turned on or off
            is_taken = self._clash(side, "stock", now)
            if not is_taken:
                return None
        if "stock" in side.edited:
            self.taken[side.prefix + "stock"] = wanted
        return Count(wanted, base)
