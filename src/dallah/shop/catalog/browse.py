"""Reading the published catalog, in a fixed number of queries however large it is."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from dallah.shop.catalog.models import Availability, Membership, Product, ProductPicture, Variant
from dallah.shop.catalog.offer import Offer, offer_for
from dallah.shop.catalog.page_keys import product_key

_DESCRIPTIONS = ("description", "description_en")
ORDERINGS = {
    "featured": ("-featured", "-pk"),
    "newest": ("-pk",),
    "price-asc": ("sort_price", "pk"),
    "price-desc": ("-sort_price", "-pk"),
}


@dataclass(frozen=True)
class Filters:
    category_ids: Collection[int] = ()
    min_price: int | None = None
    max_price: int | None = None
    in_stock: bool = False


@dataclass
class Showing:
    """A product with all that a card, its page or the API shows of it."""

    product: Product
    offers: list[tuple[Variant, Offer]]
    gallery: list[ProductPicture]  # only those whose sizes are ready
    page_keys: list[str]

    @cached_property
    def lead(self) -> tuple[Variant, Offer]:
        """The cheapest variant that can be bought, or else the cheapest."""
        return min(self.offers, key=lambda pair: (pair[0].quantity == 0, pair[1].price))

    @property
    def prices_differ(self) -> bool:
        return len({offer.price for _, offer in self.offers}) > 1

    @property
    def availability(self) -> Availability:
        states = {variant.availability for variant, _ in self.offers}
        return next(state for state in Availability if state in states)


def published() -> QuerySet[Product]:
    return Product.objects.filter(status=Product.Status.PUBLISHED)


def for_sale() -> QuerySet[Variant]:
    variants = Variant.objects.filter(product__status=Product.Status.PUBLISHED)
    return variants.select_related("product", "stock").defer(
        "product__description", "product__description_en"
    )


def matching(filters: Filters) -> QuerySet[Product]:
    products = published().defer(*_DESCRIPTIONS)
    if filters.category_ids:
        members = Membership.objects.filter(category_id__in=filters.category_ids)
        products = products.filter(pk__in=members.values("product_id"))
    return _by_price_and_stock(products, filters)


def passing(products: QuerySet[Product], filters: Filters) -> QuerySet[Product]:
    """For testing products one at a time, as a search does, without listing a whole category."""
    if filters.category_ids:
        members = Membership.objects.filter(category_id__in=filters.category_ids)
        products = products.filter(Exists(members.filter(product_id=OuterRef("pk"))))
    return _by_price_and_stock(products, filters)


def _by_price_and_stock(products: QuerySet[Product], filters: Filters) -> QuerySet[Product]:
    if filters.min_price is not None:
        products = products.filter(sort_price__gte=filters.min_price)
    if filters.max_price is not None:
        products = products.filter(sort_price__lte=filters.max_price)
    if filters.in_stock:
        buyable = Q(stock__isnull=True) | Q(stock__quantity__gt=0)
        products = products.filter(Exists(Variant.objects.filter(buyable, product=OuterRef("pk"))))
    return products


def in_order(ids: Sequence[int], *, described: bool = False) -> list[Product]:
    """Those that are published. With the status in the query, SQLite would read its whole index."""
    products = Product.objects.all()
    found = (products if described else products.defer(*_DESCRIPTIONS)).in_bulk(ids)
    return [found[pk] for pk in ids if pk in found and found[pk].is_published]


def related_to(product: Product, category_ids: Collection[int], limit: int) -> list[Product]:
    others = matching(Filters(category_ids=category_ids)).exclude(pk=product.pk)
    return list(others.order_by("-pk")[:limit])


def show(products: Sequence[Product]) -> list[Showing]:
    """Two queries, for any number of products."""
    now = timezone.now()
    by_id = {product.pk: product for product in products}
    offers: defaultdict[int, list[tuple[Variant, Offer]]] = defaultdict(list)
    variants = Variant.objects.filter(product_id__in=list(by_id)).select_related("stock")
    for variant in variants.order_by("position"):
        variant.product = by_id[variant.product_id]
        offers[variant.product_id].append((variant, offer_for(variant, now)))
    pictures = galleries(list(by_id))
    return [
        Showing(
            product,
            offers[product.pk],
            gallery=[each for each in pictures[product.pk] if each.picture.ready],
            page_keys=[
                product_key(product.pk),
                *(each.picture.page_key for each in pictures[product.pk] if not each.picture.ready),
            ],
        )
        for product in products
        if offers[product.pk]  # none if the product was deleted between the queries
    ]


def galleries(product_ids: Collection[int]) -> defaultdict[int, list[ProductPicture]]:
    found: defaultdict[int, list[ProductPicture]] = defaultdict(list)
    rows = ProductPicture.objects.filter(product_id__in=product_ids).select_related("picture")
    for row in rows.order_by("position"):
        found[row.product_id].append(row)
    return found


def page_keys(showings: Sequence[Showing]) -> list[str]:
    return [key for showing in showings for key in showing.page_keys]


def next_price_change(showings: Sequence[Showing]) -> datetime | None:
    ends = (offer.until for showing in showings for _, offer in showing.offers if offer.until)
    return min(ends, default=None)
