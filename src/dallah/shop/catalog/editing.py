"""Saves and deletes products. The back office, the API, imports and the demo all use this.

with editing_catalog():
    edit = load_edits([product_id])[product_id]
    edit.variants[0].variant.price = 4500
    save_products([edit], actor="owner@example.com")
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter

from django.db import transaction
from django.utils import timezone

from dallah.infra.database.locks import lock
from dallah.infra.database.rows import models_among, new_row, set_related, values_among
from dallah.infra.database.writes import insert, insert_values, update
from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERY_PAGE
from dallah.shop.accounts import log
from dallah.shop.catalog.brand_names import assign_brands
from dallah.shop.catalog.edits import ProductEdit, VariantEdit, tidy_and_check
from dallah.shop.catalog.indexing import Indexer
from dallah.shop.catalog.listing_data import PRICE_COLUMNS, save_filter_entries
from dallah.shop.catalog.models import (
    FilterEntry,
    Membership,
    Product,
    ProductPicture,
    StockItem,
    StockMove,
    Variant,
)
from dallah.shop.catalog.offer import place_in_price_order
from dallah.shop.catalog.product_log import logging_products
from dallah.shop.catalog.queries import lock_products, memberships_of
from dallah.shop.catalog.sale_coverage import Coverage
from dallah.shop.catalog.slugs import forget_slugs, settle_slugs
from dallah.shop.catalog.stock_counts import apply_counts
from dallah.shop.catalog.surrogate_keys import ASSORTMENT, LISTINGS, VARIANTS, product_key
from dallah.shop.catalog.variant_rows import check_skus, save_variants
from dallah.shop.catalog.webhook_events import announce
from dallah.shop.pictures.deletion import release_pictures
from dallah.shop.search.index import replace_documents
from dallah.shop.store.editing import lock_store
from dallah.shop.store.models import Store

_DERIVED_COLUMNS = ("sale_terms", *PRICE_COLUMNS, "updated_at")


@contextmanager
def editing_catalog(*, savepoint: bool = True) -> Iterator[Store]:
    """Open a transaction that locks the catalog and currency against edits, but not orders."""
    with transaction.atomic(savepoint=savepoint):
        store = lock_store()
        lock("catalog")
        yield store


def load_edits(product_ids: Collection[int]) -> dict[int, ProductEdit]:
    """Load products as `ProductEdit`s, which change nothing until the caller modifies them."""
    products = sorted(models_among(Product, "id", product_ids), key=attrgetter("id"))
    edits = {product.id: ProductEdit(product) for product in products}
    variants = models_among(Variant, "product_id", edits)
    counted = {variant.stock_id for variant in variants} - {None}
    items = {item.id: item for item in models_among(StockItem, "id", counted)}
    for variant in sorted(variants, key=attrgetter("position", "id")):
        edit = edits[variant.product_id]
        set_related(variant, product=edit.product, stock=items.get(variant.stock_id or 0))
        edit.variants.append(VariantEdit(variant))
    return edits


def save_products(
    edits: Sequence[ProductEdit],
    *,
    actor: str,
    reason: StockMove.Reason = StockMove.Reason.ADJUSTMENT,
) -> None:
    """Save all of `edits`, with their stock, search terms and purges, or refuse them all."""
    for edit in edits:
        tidy_and_check(edit)
    products = [edit.product for edit in edits]
    with editing_catalog() as store, logging_products(products, store.currency):
        # An import leaves this to the daily sweep: a later row may give the picture to another.
        shown = _picture_ids([edit.product.id for edit in edits if edit.product.id])
        write_products(edits, actor, reason)
        release_pictures(shown - _picture_ids([edit.product.id for edit in edits]) if shown else ())


def write_products(
    edits: Sequence[ProductEdit],
    actor: str,
    reason: StockMove.Reason,
    slug_numbers: dict[str, int] | None = None,
) -> None:
    """Write edits that are already validated, for bulk work that validates before it locks.

    `slug_numbers` is passed to `settle_slugs` as `numbers`.
    """
    check_skus(edits)
    stored = [edit.product.id for edit in edits if edit.product.id]
    if assign_brands(edits):
        purge([EVERY_PAGE])  # the footer links to the brands once there is one
    indexer = Indexer([edit for edit in edits if edit.reindex])
    came_or_went = _save_product_rows(edits, stored, slug_numbers)
    sold_out = apply_counts(edits, stored, reason, actor)
    _leave_out_sold_out_prices(edits, sold_out)
    save_variants(edits, stored)
    moved = _save_categories([edit for edit in edits if edit.category_ids is not None], stored)
    _save_galleries([edit for edit in edits if edit.gallery is not None], stored)
    indexer.write()  # before any query, which would wait for the `background_writes` above
    revalued = save_filter_entries([(edit.product, _variants_of(edit)) for edit in edits], stored)
    ids = [edit.product.id for edit in edits]
    announce("product.updated", ids)
    lists = [LISTINGS] + [ASSORTMENT] * (came_or_went or moved) + [VARIANTS] * revalued
    purge([*lists, *map(product_key, ids)])


def delete_products(product_ids: Collection[int]) -> None:
    """Delete products.

    Orders keep their own copy of what was bought, and the stock ledger stays.
    """
    with editing_catalog():
        lock_products(product_ids)  # before their variants, as `refresh_listing_data` does
        announce("product.deleted", product_ids)
        release_pictures(_picture_ids(product_ids))
        log.record_deletion(Product.objects.filter(pk__in=product_ids))
        Product.objects.filter(pk__in=product_ids).delete()
        FilterEntry.objects.filter(product_id__in=product_ids).delete()
        forget_slugs(Product, product_ids)
        replace_documents(product_ids, [])
        purge([LISTINGS, ASSORTMENT, *map(product_key, product_ids)])


def _save_product_rows(
    edits: Sequence[ProductEdit], stored: list[int], slug_numbers: dict[str, int] | None
) -> bool:
    """Returns whether any product is new, or has changed its status, brand or place in lists."""
    now = timezone.now()
    products = [edit.product for edit in edits]
    columns = ("id", "slug", "status", "import_key", "brand", "featured")
    indexed = values_among(Product, "id", stored, *columns)
    before = {row[0]: row[1:] for row in indexed}
    if len(before) < len(set(stored)):
        raise Product.DoesNotExist
    settle_slugs(Product, products, {pk: row[0] for pk, row in before.items()}, slug_numbers)
    kept = [product for product in products if product.id]
    new = [product for product in products if not product.id]
    came_or_went = bool(new) or any(before[each.id][1] != each.status for each in kept)
    rearranged = any(before[each.id][3:] != (each.brand_id, each.featured) for each in kept)
    same = all(before[each.id][:3] == (each.slug, each.status, each.import_key) for each in kept)
    coverage = Coverage(now, stored)
    for edit, product in zip(edits, products, strict=True):
        product.sale_terms = coverage.terms_for(product.id, edit.category_ids)
        place_in_price_order(product, _variants_of(edit), now, sold_out=())
        product.updated_at = now
    rewritten = [edit.product for edit in edits if edit.product.id and edit.rewrite]
    update(rewritten, without=("slug", "status", "import_key") if same else ())
    update([edit.product for edit in edits if not edit.rewrite], only=_DERIVED_COLUMNS)
    insert(new)
    return came_or_went or rearranged


def _leave_out_sold_out_prices(edits: Sequence[ProductEdit], sold_out: set[int]) -> None:
    """Correct the sort prices now that the stock is known. It can be saved only after products."""
    partly_sold_out = [
        edit
        for edit in edits
        if len(edit.variants) > 1
        and len({each.variant.stock_id in sold_out for each in edit.variants}) == 2
    ]
    for edit in partly_sold_out:
        place_in_price_order(edit.product, _variants_of(edit), edit.product.updated_at, sold_out)
    update([edit.product for edit in partly_sold_out], only=PRICE_COLUMNS)


def _variants_of(edit: ProductEdit) -> list[Variant]:
    return [each.variant for each in edit.variants]


def _save_categories(edits: Sequence[ProductEdit], older: list[int]) -> bool:
    """Returns whether any product has moved."""
    ids = {edit.product.id for edit in edits}.intersection(older)
    wanted = {(edit.product.id, pk) for edit in edits for pk in edit.category_ids or ()}
    stored = memberships_of(ids)
    if wanted == stored:
        return False
    if stored:
        Membership.objects.filter(product_id__in=ids).delete()
    insert_values(Membership, ("product_id", "category_id"), sorted(wanted))
    return True


def _picture_ids(product_ids: Collection[int]) -> set[int]:
    return {pk for (pk,) in values_among(ProductPicture, "product_id", product_ids, "picture_id")}


def _save_galleries(edits: Sequence[ProductEdit], older: list[int]) -> None:
    if ids := {edit.product.id for edit in edits}.intersection(older):
        ProductPicture.objects.filter(product_id__in=ids).delete()
    insert(
        [
            new_row(ProductPicture, product_id=edit.product.id, picture_id=pk, position=at, alt=alt)
            for edit in edits
            for at, (pk, alt) in enumerate(
                {shown.picture_id: shown.alt for shown in edit.gallery or ()}.items()
            )
        ]
    )
