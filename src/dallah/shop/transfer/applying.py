"""Applying some of a file's records to the catalog: on paper first, then for real."""

from collections.abc import Sequence
from functools import cached_property

from django.utils.translation import gettext as _

from dallah.shop.catalog.editing import save_products
from dallah.shop.catalog.edits import Count, ProductEdit
from dallah.shop.catalog.models import StockMove
from dallah.shop.transfer.filing import Filing, check_path
from dallah.shop.transfer.galleries import Galleries
from dallah.shop.transfer.matching import Claims, Matches
from dallah.shop.transfer.merging import differs, merge
from dallah.shop.transfer.records import BadRow, Note, ProductRecord

# The cost of writing each part, in units of one new variant.
_PRODUCT, _STORED_VARIANT, _CHANGED_VARIANT, _PICTURE, _CHARACTERS_PER_UNIT = 2, 0.5, 3, 4, 150


class Batch:
    def __init__(self, records: Sequence[ProductRecord], claims: Claims) -> None:
        self._matches = Matches(records, claims)
        self._galleries = Galleries(records, self._matches.edits)
        self._changed: dict[int, ProductEdit] = {}

    @cached_property
    def _filing(self) -> Filing:
        return Filing()

    def rehearse(
        self, record: ProductRecord, warnings: list[Note], shared_counts: dict[int, Count]
    ) -> int:
        """The cost of writing the record, or 0 if it changes nothing. Raises `BadInput`."""
        check_path(record.category)
        stored = self._matches.find(record)
        edit, paired = merge(record, stored, warnings)
        if edit.product.shared_stock:
            _check_shared_count(record, edit.product.pk, shared_counts)
        pictures = self._galleries.additions(record, edit.product, warnings)
        self._galleries.point_variants(record, paired)
        if stored and not (differs(edit, stored) or pictures or self._moves(record, edit)):
            return 0
        text = len(edit.product.description) + len(edit.product.description_en)
        cost = _PRODUCT + len(pictures) * _PICTURE + text / _CHARACTERS_PER_UNIT
        if stored:
            cost += _PRODUCT + len(edit.variants) * _STORED_VARIANT
        return round(cost + len(paired) * (_CHANGED_VARIANT if stored else 1))

    def stage(self, record: ProductRecord) -> None:
        """Hold the catalog lock from before this batch was made until after `save`."""
        edit, paired = merge(record, self._matches.find(record), [])
        if self._moves(record, edit):
            edit.category_ids = [self._filing.find_or_make(record.category)]
        self._galleries.add(edit, self._galleries.additions(record, edit.product, []))
        self._galleries.point_variants(record, paired)
        if edit.product.pk:  # a later row may be another of its variants
            self._matches.edits[edit.product.pk] = edit
        self._changed[edit.product.pk or -record.row] = edit

    def save(self, actor: str) -> None:
        save_products(list(self._changed.values()), actor=actor, reason=StockMove.Reason.IMPORT)

    def _moves(self, record: ProductRecord, edit: ProductEdit) -> bool:
        """A product that is already in the file's category also keeps its others."""
        if not record.category or not (record.key or len(edit.variants) == 1):
            return False
        place = edit.product.pk, self._filing.find(record.category)
        return place not in self._matches.memberships


def _check_shared_count(record: ProductRecord, product_id: int, counts: dict[int, Count]) -> None:
    for variant in record.variants:
        if variant.count and counts.setdefault(product_id, variant.count) != variant.count:
            raise BadRow(
                variant.row,
                _("This product's variants share one stock. Give them all the same quantity."),
            )
