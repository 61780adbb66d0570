"""Loads published products for display, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from dallah.infra.database.rows import models_among, set_related
from dallah.shop.catalog.filter_values import BRANDS, TAGS
from dallah.shop.catalog.models import (
    REDUCED,
    Availability,
    Brand,
    Product,
    ProductPicture,
    Variant,
)
from dallah.shop.catalog.offer import Offer, lead_index, offer_for
from dallah.shop.catalog.queries import ProductRows, galleries, products_by_id, variants_of
from dallah.shop.catalog.summaries import ProductSummary
from dallah.shop.catalog.surrogate_keys import product_key

ORDERINGS = {
    "featured": ("-featured", "-pk"),
    "newest": ("-pk",),
    "oldest": ("pk",),
    "price-asc": ("sort_price", "pk"),
    "price-desc": ("-sort_price", "-pk"),
}


class ValueFilter(NamedTuple):
    """The chosen values of one filter. A product passes if it has any of them."""

    key: str  # see `filter_values`
    value_ids: tuple[int, ...]

    @property
    def can_differ_by_variant(self) -> bool:
        return self.key not in (BRANDS, TAGS)


@dataclass(frozen=True)
class Filters:
    """What a list is narrowed to. One and the same variant must pass prices and option values."""

    category_ids: tuple[int, ...] = ()
    min_price: int | None = None
    max_price: int | None = None
    in_stock: bool = False
    values: tuple[ValueFilter, ...] = ()
    brand_id: int | None = None  # of a brand's own page; the brand filter is among `values`

    @property
    def by_price(self) -> bool:
        return self.min_price is not None or self.max_price is not None

    @property
    def tests_products(self) -> bool:
        """True if the filters must be applied to each product in order to count the matches."""
        return self.in_stock or self.by_price or bool(self.values)

    def without(self, filter_key: str) -> "Filters":
        return replace(self, values=tuple(each for each in self.values if each.key != filter_key))


@dataclass
class ProductDetail:
    """A product with its priced variants and gallery, as its page and the API show it."""

    product: Product
    offers: list[tuple[Variant, Offer]]
    gallery: list[ProductPicture]  # only those whose sizes are ready
    page_keys: list[str]

    @property
    def lead(self) -> tuple[Variant, Offer]:
        return self.offers[lead_index([(each.quantity, offer) for each, offer in self.offers])]

    @property
    def until(self) -> datetime | None:
        return min((offer.until for _, offer in self.offers if offer.until), default=None)

    @property
    def availability(self) -> Availability:
        quantities = [variant.quantity for variant, _ in self.offers]
        counted = [each for each in quantities if each is not None]
        return Availability.of(max(counted) if len(counted) == len(quantities) else None)


def published_products() -> QuerySet[Product]:
    return Product.objects.filter(status=Product.Status.PUBLISHED)


def sellable_variants() -> QuerySet[Variant]:
    variants = Variant.objects.filter(product__status=Product.Status.PUBLISHED)
    return variants.select_related("product", "stock").defer(
        "product__description", "product__description_en"
    )


def load_published(ids: Sequence[int]) -> list[Product]:
    """Return the published products among `ids`, in order.

    The status is checked in Python, because with it in the query SQLite would scan the status
    index.
    """
    found = products_by_id(ids)
    return [found[pk] for pk in ids if pk in found and found[pk].is_published]


def load_details(products: Sequence[Product]) -> list[ProductDetail]:
    """Load the products' variants, prices, galleries and brands, in three queries at most."""
    now = timezone.now()
    by_id = {product.id: product for product in products}
    offers: defaultdict[int, list[tuple[Variant, Offer]]] = defaultdict(list)
    for variant in variants_of(by_id):
        offers[variant.product_id].append((variant, offer_for(variant, now)))
    pictures = galleries(by_id)
    brands = {each.id: each for each in models_among(Brand, "id", {p.brand_id for p in products})}
    for product in products:
        set_related(product, brand=brands.get(product.brand_id or 0))
    # A product has no offers if it was deleted between the queries.
    return [
        _build_detail(each, offers[each.id], pictures[each.id])
        for each in products
        if offers[each.id]
    ]


def detail_from_rows(whole: ProductRows) -> ProductDetail:
    now = timezone.now()
    offers = [(variant, offer_for(variant, now)) for variant in whole.variants]
    return _build_detail(whole.product, offers, whole.pictures)


def _build_detail(
    product: Product, offers: list[tuple[Variant, Offer]], pictures: list[ProductPicture]
) -> ProductDetail:
    showing = ProductDetail(product, offers, gallery=[], page_keys=[product_key(product.id)])
    for each in pictures:
        if each.picture.ready:
            showing.gallery.append(each)
        else:
            showing.page_keys.append(each.picture.page_key)
    return showing


def page_keys(shown: Iterable[ProductDetail | ProductSummary]) -> list[str]:
    return [key for each in shown for key in each.page_keys]


def next_price_change(shown: Iterable[ProductDetail | ProductSummary]) -> datetime | None:
    return min(filter(None, (each.until for each in shown)), default=None)


def reduced_product_ids(*, cheapest_only: bool = False) -> QuerySet[Variant, int]:
    """Return the published products with a struck-through price, the newest first.

    With `cheapest_only`, that must be the price of the product's cheapest variant on sale.
    """
    # A subquery, since PostgreSQL expects many variants to match and would join every product.
    own = Product.objects.filter(pk=OuterRef("product_id")).exclude(status=Product.Status.DRAFT)
    lowest = Subquery(own.values("sort_price"))
    variants = Variant.objects.filter(REDUCED)
    if cheapest_only:
        variants = variants.filter(sort_price=lowest)
    else:
        variants = variants.filter(product_id=Subquery(own.values("pk")))
    return variants.order_by("-product_id").values_list("product_id", flat=True).distinct()
