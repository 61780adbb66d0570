"""Validates SKUs and saves the variants of edited products."""

from collections.abc import Sequence
from itertools import count

from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat
from django.utils.translation import gettext as _

from dallah.infra.database.rows import link, values_among
from dallah.infra.database.writes import insert, update
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Variant
from dallah.shop.refusal import BadInput


def check_skus(edits: Sequence[ProductEdit]) -> None:
    skus = [each.variant.sku for edit in edits for each in edit.variants if each.variant.sku]
    ours = {edit.product.id for edit in edits}
    stored = values_among(Variant, "sku", skus, "sku", "product_id")
    taken = {sku for sku, owner in stored if owner not in ours}
    for sku in skus:
        if sku in taken:
            raise BadInput(
                _("Another variant already has the SKU “%(sku)s”. Choose another.") % {"sku": sku},
                field="sku",
            )
        taken.add(sku)


def save_variants(edits: Sequence[ProductEdit], stored_products: Sequence[int]) -> None:
    """Save the variants. Their products and stock items must be saved already."""
    variants = []
    for edit in edits:
        for position, each in enumerate(edit.variants):
            each.variant.position = position
            link(each.variant, "product", edit.product)
            variants.append(each.variant)
    skus = dict(values_among(Variant, "product_id", stored_products, "id", "sku"))
    if gone := skus.keys() - {variant.id for variant in variants}:
        Variant.objects.filter(pk__in=gone).delete()
    _invent_skus(variants)
    kept = [variant for variant in variants if variant.id]
    if renamed := [each.pk for each in kept if each.sku != skus[each.pk]]:
        # Free the old SKUs first, or two variants could not swap theirs.
        Variant.objects.filter(pk__in=renamed).update(
            sku=Concat(Value("\n"), Cast("id", CharField()))
        )
    update(kept, without=("product_id",) if renamed else ("product_id", "sku"))
    insert([variant for variant in variants if not variant.id])


def _invent_skus(variants: list[Variant]) -> None:
    """Name each variant that has no SKU after its product's id: `D12-1`, `D12-2`."""
    taken = {variant.sku for variant in variants}
    numbers = {variant.product_id: count(1) for variant in variants if not variant.sku}
    while nameless := [variant for variant in variants if not variant.sku]:
        for variant in nameless:
            names = (f"D{variant.product_id}-{number}" for number in numbers[variant.product_id])
            variant.sku = next(name for name in names if name not in taken)
        clashes = dict(values_among(Variant, "sku", [each.sku for each in nameless], "sku", "id"))
        for variant in nameless:
            if clashes.get(variant.sku, variant.id) != variant.id:
                variant.sku = ""
