"""Whether a product bears VAT, and the reason if it does not."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from dallah.shop.catalog.editing import editing_catalog, load_edits, save_products
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.refusal import BadInput
from dallah.shop.store.vat_reasons import PRODUCT_REASONS

VAT_FIELDS = ("taxable", "vat_reason")


def set_vat(row: Product | Variant, given: Mapping[str, Any]) -> None:
    """Apply whichever of `VAT_FIELDS` are given, and make the other one agree.

    A new reason turns VAT off, and turning VAT on drops the stored reason. So a file or a program
    that knows only `taxable` can still set it.
    """
    reason = given.get("vat_reason", row.vat_reason)
    if reason and reason != row.vat_reason:
        _check_reason(reason)
        if given.get("taxable"):
            raise BadInput(
                _("An item that bears VAT cannot have a reason for no VAT. Change one of the two."),
                field="vat_reason",
            )
        row.taxable = False
    else:
        row.taxable = given.get("taxable", row.taxable)
    row.vat_reason = reason if row.taxable is False else ""


def products_without_vat_reason() -> QuerySet[Product]:
    """Return the products, drafts too, with a variant that bears no VAT and does not say why."""
    # As a union, so that each half reads an index of what bears no VAT.
    variants = Variant.objects.filter(vat_reason="")
    own = variants.filter(taxable__isnull=False)  # or PostgreSQL expects the nulls to be false
    by_variant = own.filter(taxable=False, product__vat_reason="").values("product_id")
    following = variants.filter(product=OuterRef("pk"), taxable=None)
    by_product = Product.objects.filter(Exists(following), taxable=False, vat_reason="")
    return Product.objects.filter(pk__in=by_variant.union(by_product.values("pk"), all=True))


def give_vat_reason(product_ids: Collection[int], reason: str, *, actor: str) -> int:
    """Give the reason to whatever lacks one in these products, and return how many did."""
    _check_reason(reason)
    with editing_catalog():
        lacking = products_without_vat_reason().filter(pk__in=product_ids)
        edits = list(load_edits(list(lacking.values_list("pk", flat=True))).values())
        for edit in edits:
            edit.reindex = False
            rows: list[Product | Variant] = [edit.product, *(e.variant for e in edit.variants)]
            for row in rows:
                if row.taxable is False and not row.vat_reason:
                    row.vat_reason = reason
        if edits:
            save_products(edits, actor=actor)
    return len(edits)


def _check_reason(reason: str) -> None:
    if reason not in PRODUCT_REASONS:
        message = _("Choose one of: %(names)s.") % {"names": ", ".join(PRODUCT_REASONS)}
        raise BadInput(message, field="vat_reason")
