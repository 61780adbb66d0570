"""Merges a record into a product. Fields that the record does not give are unchanged."""

from datetime import datetime
from operator import attrgetter
from typing import Any

from django.utils.translation import gettext as _

from dallah.infra.database.rows import copy_row, new_row, values_of
from dallah.shop.catalog.edits import ProductEdit, VariantEdit
from dallah.shop.catalog.models import Product
from dallah.shop.catalog.vat import VAT_FIELDS, set_vat
from dallah.shop.import_export.records import (
    BadRow,
    Note,
    ProductRecord,
    VariantRecord,
    excerpt,
    name_key,
)
from dallah.shop.import_export.variant_matching import pair_variants

_price_of = attrgetter("variant.price")
_codes_of = attrgetter("variant.sku", "variant.barcode")
_searched_fields = attrgetter(
    *("name", "name_en", "summary", "summary_en", "description", "description_en"),
    *("tags", "attributes", "options", "status"),
)


def merge(
    record: ProductRecord, stored: ProductEdit | None, warnings: list[Note], now: datetime
) -> tuple[ProductEdit, list[VariantEdit]]:
    """Return the edit, and its variant for each of the record's. `stored` is not modified."""
    if stored is None and not record.name:
        raise _nameless(record)
    if stored:
        edit = _copy(stored)
    else:
        edit = ProductEdit(new_row(Product, slug=record.slug, created_at=now, updated_at=now))
    whole = speaks_for_product(record, edit)
    if whole:
        _merge_product(record, edit.product)
    paired = pair_variants(record, edit)
    for given, each in zip(record.variants, paired, strict=True):
        _merge_variant(given, each, warnings)
    published = record.published if whole else None
    if published is None and (not stored or (whole and _gives_awaited_price(record, stored))):
        published = True
    if record.stand_in_price and not edit.product.options:
        variant = edit.variants[0].variant
        variant.price = variant.price or record.stand_in_price
        if not (stored and stored.product.is_published):
            published = False
            reason = _("Its variations are not in the file, so it is a draft until you add them.")
            warnings.append(Note(record.row, reason))
    if published is not None:
        _set_status(record, edit, warnings, published=published)
    return edit, paired


def _gives_awaited_price(record: ProductRecord, stored: ProductEdit) -> bool:
    if not record.name or _is_priced(stored):
        return False
    return any(given.price is not None for given in record.variants)


def _is_priced(edit: ProductEdit) -> bool:
    return all(map(_price_of, edit.variants))


def _nameless(record: ProductRecord) -> BadRow:
    code = record.slug or next(iter(record.skus), record.key)
    reason = _("The shop has no product “%(text)s”. Give it a name to add it.")
    reason %= {"text": excerpt(code)}
    if record.columns.get("description") and not record.exact:  # as stock programs head a name
        reason += " " + _("If the description is its name, change that column's header to “name”.")
    return BadRow(record.row, reason)


def speaks_for_product(record: ProductRecord, edit: ProductEdit) -> bool:
    """True if the record may change the product's own fields, and not only one variant."""
    return bool(record.key) or len(edit.variants) <= 1


def differs(edit: ProductEdit, stored: ProductEdit) -> bool:
    if len(edit.variants) != len(stored.variants) or edit.shared_count != stored.shared_count:
        return True
    for new, old in zip(edit.variants, stored.variants, strict=True):
        if new.count != old.count or values_of(new.variant) != values_of(old.variant):
            return True
    return own_row_differs(edit, stored)


def own_row_differs(edit: ProductEdit, stored: ProductEdit) -> bool:
    return edit.brand != stored.brand or values_of(edit.product) != values_of(stored.product)


def is_found_differently(edit: ProductEdit, stored: ProductEdit) -> bool:
    return _searched_parts(edit) != _searched_parts(stored)


def _searched_parts(edit: ProductEdit) -> list[object]:
    return [_searched_fields(edit.product), edit.brand, *map(_codes_of, edit.variants)]


def _merge_product(record: ProductRecord, product: Product) -> None:
    key = record.key or ("" if record.skus else name_key(record.name))
    # A handle outranks a name, and the shop's own export finds its products by their slugs.
    if not product.id or (key and not record.exact and not key.startswith("name:")):
        product.import_key = key
    product.name = record.name or product.name
    if not record.columns:
        return
    set_vat(product, record.columns)
    for column in record.columns.keys() - VAT_FIELDS:
        value, stored = record.columns[column], getattr(product, column)
        is_translated = column in ("tags", "attributes", "addons") and not record.clears_english
        setattr(product, column, _with_english(value, stored) if is_translated else value)


def _with_english(given: list[Any], stored: list[Any]) -> list[Any]:
    """Return named items, with the merchant's English names where the file has none."""
    if not stored:
        return given
    by_name = {each["name"]: each for each in stored}
    merged = []
    for each in given:
        old = by_name.get(each["name"], {})
        lists = {"values", "choices"}.intersection(each, old)
        inner = {key: _with_english(each[key], old[key]) for key in lists}
        merged.append(each | inner | {"name_en": each["name_en"] or old.get("name_en", "")})
    return merged


def _merge_variant(given: VariantRecord, each: VariantEdit, warnings: list[Note]) -> None:
    variant = each.variant
    variant.sku = given.sku or variant.sku
    if given.price == 0 and variant.price:
        warnings.append(Note(given.row, _("The price is blank or zero, so the old price stays.")))
    variant.price = given.price or variant.price
    if not given.columns:
        return
    set_vat(variant, given.columns)
    for column in given.columns.keys() - VAT_FIELDS:
        setattr(variant, column, given.columns[column])
    if given.columns.get("sale_price") and (variant.sale_price or 0) > variant.price > 0:
        reason = _("The sale price is above the price, so it has no effect.")
        warnings.append(Note(given.row, reason))


def _set_status(
    record: ProductRecord, edit: ProductEdit, warnings: list[Note], *, published: bool
) -> None:
    product = edit.product
    if published and not _is_priced(edit):
        row = next((given.row for given in record.variants if not given.price), record.row)
        if product.id and product.is_published:
            raise BadRow(row, _("A published product needs a price above zero."))
        published = False
        warnings.append(Note(row, _("The price is blank or zero, so the product is a draft.")))
    product.status = Product.Status.PUBLISHED if published else Product.Status.DRAFT


def _copy(edit: ProductEdit) -> ProductEdit:
    product = copy_row(edit.product)
    product.options = [
        option | {"values": [value.copy() for value in option["values"]]}
        for option in product.options
    ]
    variants = [VariantEdit(copy_row(each.variant), each.count) for each in edit.variants]
    return ProductEdit(product, variants, edit.shared_count, brand=edit.brand)
