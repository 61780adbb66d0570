"""Laying a record over a product. Whatever the record does not give stays as it is."""

from copy import copy, deepcopy
from dataclasses import replace

from django.db.models import Model
from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import Count, ProductEdit, VariantEdit, tidy_and_check
from dallah.shop.catalog.models import Product
from dallah.shop.transfer.matching import import_key
from dallah.shop.transfer.pairing import pair_variants
from dallah.shop.transfer.records import BadRow, Note, ProductRecord, VariantRecord, excerpt


def merge(
    record: ProductRecord, stored: ProductEdit | None, warnings: list[Note]
) -> tuple[ProductEdit, list[VariantEdit]]:
    """The checked edit, and its variant for each of the record's. `stored` is not touched."""
    if stored is None and not record.name:
        raise BadRow(
            record.row,
            _("The shop has no product “%(text)s”. Give it a name to add it.")
            % {"text": excerpt(record.key or record.skus[0])},
        )
    edit = _copy(stored) if stored else ProductEdit(Product(slug=record.key))
    product = edit.product
    awaited_price = any(not each.variant.price for each in edit.variants)
    # A row for one variant among several does not speak for their product.
    whole = bool(record.key) or len(edit.variants) <= 1
    if whole:
        product.import_key = import_key(record) or product.import_key
        product.name = record.name or product.name
        product.name_en = record.name_en or product.name_en
        product.description = record.description or product.description
        if record.taxable is not None:
            product.taxable = record.taxable
    paired = pair_variants(record, edit)
    for given, each in zip(record.variants, paired, strict=True):
        _merge_variant(given, each, warnings)
        _merge_count(given, each, edit, warnings)
    published = record.published
    if published is None and (stored is None or (awaited_price and whole and record.name)):
        published = True
    if published is not None:
        _set_status(record, edit, warnings, published=published)
    tidy_and_check(edit)
    return edit, paired


def differs(edit: ProductEdit, stored: ProductEdit) -> bool:
    return _state(edit) != _state(stored)


def _merge_variant(given: VariantRecord, each: VariantEdit, warnings: list[Note]) -> None:
    variant = each.variant
    variant.sku = given.sku or variant.sku
    variant.barcode = given.barcode or variant.barcode
    if given.price == 0 and variant.price:
        warnings.append(Note(given.row, _("The price is blank or zero, so the old price stays.")))
    variant.price = given.price or variant.price
    if given.compare_at is not None:
        variant.compare_at = given.compare_at or None
    if given.grams is not None:
        variant.grams = given.grams


def _merge_count(
    given: VariantRecord, each: VariantEdit, edit: ProductEdit, warnings: list[Note]
) -> None:
    shared = edit.product.shared_stock
    now = (edit.variants[0] if shared else each).variant.quantity
    count = given.count
    if count is None and given.must_count and not each.variant.pk and not shared:
        count = Count(0)
        warnings.append(Note(given.row, _("The stock is tracked but not given, so it is 0.")))
    if count is None or count.quantity == now:
        return
    if shared:
        edit.shared_count = count
    else:
        each.count = count


def _set_status(
    record: ProductRecord, edit: ProductEdit, warnings: list[Note], *, published: bool
) -> None:
    product = edit.product
    if published and not all(each.variant.price for each in edit.variants):
        row = next((given.row for given in record.variants if not given.price), record.row)
        if product.pk and product.is_published:
            raise BadRow(row, _("A published product needs a price above zero."))
        published = False
        warnings.append(Note(row, _("The price is blank or zero, so the product is a draft.")))
    product.status = Product.Status.PUBLISHED if published else Product.Status.DRAFT


def _copy(edit: ProductEdit) -> ProductEdit:
    product = copy(edit.product)
    product.options = deepcopy(product.options)
    variants = [VariantEdit(copy(each.variant), each.count) for each in edit.variants]
    return replace(edit, product=product, variants=variants)


def _state(edit: ProductEdit) -> list[object]:
    variants = [(_columns(each.variant), each.count) for each in edit.variants]
    return [_columns(edit.product), variants, edit.shared_count, edit.category_ids, edit.gallery]


def _columns(row: Model) -> list[object]:
    return [getattr(row, column.attname) for column in row._meta.concrete_fields]
