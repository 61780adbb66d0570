"""Saving and deleting products: the one way in, for back office, API, import and demo.

with editing_catalog():
    edit = load_edits([product_id])[product_id]
    edit.variants[0].variant.price = 4500
    save_products([edit], actor="owner@example.com")
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.pagecache.purge import purge
from dallah.shop.catalog.announce import announce
from dallah.shop.catalog.counting import apply_counts
from dallah.shop.catalog.coverage import Coverage
from dallah.shop.catalog.descriptions import plain_text
from dallah.shop.catalog.edits import ProductEdit, VariantEdit, tidy_and_check
from dallah.shop.catalog.models import Membership, Product, ProductPicture, StockMove, Variant
from dallah.shop.catalog.offer import place_in_price_order
from dallah.shop.catalog.page_keys import ASSORTMENT, LISTINGS, product_key
from dallah.shop.catalog.slugs import forget_slugs, settle_slugs
from dallah.shop.refusal import BadInput
from dallah.shop.search.index import document, replace_documents
from dallah.shop.search.models import Document
from dallah.shop.store.editing import held_store
from dallah.shop.store.models import Store


@contextmanager
def editing_catalog() -> Iterator[Store]:
    """A transaction in which nobody else edits the catalog or the currency. Orders go on."""
    with transaction.atomic():
        store = held_store()
        lock("catalog")
        yield store


def load_edits(product_ids: Collection[int]) -> dict[int, ProductEdit]:
    """The stored products, as edits that would change nothing."""
    edits = {p.pk: ProductEdit(p) for p in Product.objects.filter(pk__in=product_ids)}
    variants = Variant.objects.filter(product_id__in=list(edits)).select_related("stock")
    for variant in variants.order_by("position", "pk"):
        variant.product = edits[variant.product_id].product
        edits[variant.product_id].variants.append(VariantEdit(variant))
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
    with editing_catalog():
        _check_skus(edits)
        came_or_went = _save_product_rows(edits)
        apply_counts(edits, reason, actor)
        _save_variant_rows(edits)
        moved = _save_categories([edit for edit in edits if edit.category_ids is not None])
        _save_galleries([edit for edit in edits if edit.gallery is not None])
        ids = [edit.product.pk for edit in edits]
        announce("product.updated", ids)
        replace_documents(ids, (_document(edit) for edit in edits if edit.product.is_published))
        purge([LISTINGS, *map(product_key, ids), *([ASSORTMENT] if came_or_went or moved else [])])


def delete_products(product_ids: Collection[int]) -> None:
    """Orders keep their own copy of what was bought, and the stock ledger stays."""
    with editing_catalog():
        announce("product.deleted", product_ids)
        Product.objects.filter(pk__in=product_ids).delete()
        forget_slugs(Product, product_ids)
        replace_documents(product_ids, [])
        purge([LISTINGS, ASSORTMENT, *map(product_key, product_ids)])


def _check_skus(edits: Sequence[ProductEdit]) -> None:
    skus = [each.variant.sku for edit in edits for each in edit.variants if each.variant.sku]
    ours = [edit.product.pk for edit in edits if edit.product.pk]
    others = Variant.objects.filter(sku__in=skus).exclude(product_id__in=ours)
    taken = set(others.values_list("sku", flat=True))
    for sku in skus:
        if sku in taken:
            raise BadInput(
                _("Another variant already has the SKU “%(sku)s”. Choose another.") % {"sku": sku},
                field="sku",
            )
        taken.add(sku)


def _save_product_rows(edits: Sequence[ProductEdit]) -> bool:
    """Returns whether any product is new or has changed its status."""
    now = timezone.now()
    products = [edit.product for edit in edits]
    stored = Product.objects.only("slug", "status").in_bulk([p.pk for p in products if p.pk])
    settle_slugs(Product, products, {pk: product.slug for pk, product in stored.items()})
    came_or_went = any(p.pk not in stored or stored[p.pk].status != p.status for p in products)
    coverage = Coverage(now, list(stored))
    for edit in edits:
        edit.product.sale_terms = coverage.terms_for(edit.product.pk, edit.category_ids)
        place_in_price_order(edit.product, [each.variant for each in edit.variants], now)
        edit.product.updated_at = now
        if edit.product.pk:
            edit.product.save(force_update=True)
    Product.objects.bulk_create([product for product in products if not product.pk])
    return came_or_went


def _save_variant_rows(edits: Sequence[ProductEdit]) -> None:
    variants = []
    for edit in edits:
        for position, each in enumerate(edit.variants):
            each.variant.product, each.variant.position = edit.product, position
            variants.append(each.variant)
    rows = Variant.objects.filter(product__in=[edit.product for edit in edits])
    stored = rows.in_bulk()
    rows.filter(pk__in=stored.keys() - {variant.pk for variant in variants}).delete()
    _invent_skus(variants)
    changed = [v for v in variants if v.pk and _columns(v) != _columns(stored[v.pk])]
    for variant in changed:
        if variant.sku != stored[variant.pk].sku:
            # Free the old SKU first, or two variants could not swap theirs.
            rows.filter(pk=variant.pk).update(sku=f"\n{variant.pk}")
    # All of them exist, so this is an update: one statement, where saving is one for each.
    columns = [column.name for column in Variant._meta.concrete_fields if not column.primary_key]
    Variant.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["id"], update_fields=columns
    )
    Variant.objects.bulk_create([variant for variant in variants if not variant.pk])


def _columns(variant: Variant) -> list[object]:
    return [getattr(variant, column.attname) for column in Variant._meta.concrete_fields]


def _invent_skus(variants: list[Variant]) -> None:
    """Name each variant that has no SKU after its product's id: `D12-1`, `D12-2`."""
    taken = {variant.sku for variant in variants}
    while nameless := [variant for variant in variants if not variant.sku]:
        for variant in nameless:
            names = (f"D{variant.product.pk}-{number}" for number in count(1))
            variant.sku = next(name for name in names if name not in taken)
            taken.add(variant.sku)
        others = Variant.objects.filter(sku__in=[variant.sku for variant in nameless])
        clashes = dict(others.values_list("sku", "pk"))
        for variant in nameless:
            if clashes.get(variant.sku, variant.pk) != variant.pk:
                variant.sku = ""


def _save_categories(edits: Sequence[ProductEdit]) -> bool:
    """Returns whether any product has moved."""
    rows = Membership.objects.filter(product_id__in=[edit.product.pk for edit in edits])
    wanted = {(edit.product.pk, pk) for edit in edits for pk in edit.category_ids or ()}
    if wanted == set(rows.values_list("product_id", "category_id")):
        return False
    rows.delete()
    Membership.objects.bulk_create(
        Membership(product_id=product_id, category_id=category_id)
        for product_id, category_id in sorted(wanted)
    )
    return True


def _save_galleries(edits: Sequence[ProductEdit]) -> None:
    ProductPicture.objects.filter(product__in=[edit.product for edit in edits]).delete()
    ProductPicture.objects.bulk_create(
        ProductPicture(product=edit.product, picture_id=picture_id, position=position, alt=alt)
        for edit in edits
        for position, (picture_id, alt) in enumerate(
            {shown.picture_id: shown.alt for shown in edit.gallery or ()}.items()
        )
    )


def _document(edit: ProductEdit) -> Document:
    product = edit.product
    texts = [product.summary, product.summary_en]
    texts += [v["name"] + " " + v["name_en"] for o in product.options for v in o["values"]]
    texts += [plain_text(product.description), plain_text(product.description_en)]
    return document(
        product.pk,
        names=f"{product.name} {product.name_en}",
        codes=[code for e in edit.variants for code in (e.variant.sku, e.variant.barcode)],
        text=" ".join(texts),
    )
