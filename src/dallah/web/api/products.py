from typing import Literal

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from ninja import Query, Router
from pydantic import BaseModel

from dallah.infra.pagecache.cacheable import cacheable
from dallah.shop.catalog.browse import (
    Filters,
    ProductDetail,
    load_details,
    load_published,
    next_price_change,
    page_keys,
    published_products,
)
from dallah.shop.catalog.listing_queries import listing_ids
from dallah.shop.catalog.models import Availability, Brand, Product
from dallah.shop.catalog.queries import published_after
from dallah.shop.catalog.slugs import moved_to
from dallah.shop.money import decimal_string
from dallah.shop.paths import brand_path, product_path
from dallah.shop.refusal import BadInput
from dallah.shop.store.models import current_store
from dallah.web.api.addons import AddonOut, addons_out
from dallah.web.api.product_filters import FilterOut, ProductFilters, filter_out
from dallah.web.api.schemas import Amount, Limit, problems
from dallah.web.listing_cache import (
    are_worth_caching,
    list_facets,
    listing_counts,
    search_among,
    search_facets,
    stock_keys,
)
from dallah.web.rate_limits import SEARCHES, client_of
from dallah.web.search_misses import SEARCH_KEYS, count_if_missed

router = Router(tags=["products"])


class NameOut(BaseModel):
    name: str
    name_en: str


class OptionOut(NameOut):
    values: list[NameOut]


class ProductBrand(NameOut):
    slug: str
    url: str


class VariantOut(BaseModel):
    sku: str
    price: Amount
    compare_at: Amount | None
    available: bool
    availability: Literal["in", "low", "out"]
    choices: list[str]
    requires_shipping: bool


class ProductFields(BaseModel):
    """What both shoppers and staff are told of a product."""

    id: int
    slug: str
    name: str
    name_en: str
    url: str
    description: str
    description_en: str
    seo_title: str
    seo_title_en: str
    seo_description: str
    seo_description_en: str
    tags: list[NameOut]
    attributes: list[OptionOut]
    currency: str
    pictures: list[str]
    options: list[OptionOut]
    addons: list[AddonOut]


class ProductOut(ProductFields):
    brand: ProductBrand | None
    variants: list[VariantOut]


class ProductPage(BaseModel):
    items: list[ProductOut]
    next: str | None
    corrected: str | None = None  # what `q` was taken for, after a typo or the wrong keyboard
    ignored: list[str] = []  # the words of `q` that were not searched for
    filters: list[FilterOut] | None = None  # only with `counts`


@router.get("", response=ProductPage, openapi_extra=problems(422, 429))
def list_products(
    request: HttpRequest,
    response: HttpResponse,
    given: Query[ProductFilters],
    q: str = "",
    limit: Limit = 20,
    cursor: str = "",
) -> ProductPage:
    """Published products, oldest first; with `q`, best match first."""
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 16):
        raise BadInput(_("Send the previous page's “next” as the cursor."), field="cursor")
    start, currency, found, facets = int(cursor or 0), current_store().currency, None, None
    filters, chosen = given.read(currency)
    if q.strip() or chosen or given.counts:
        SEARCHES.hit(client_of(request))
    if q.strip() or given.sort or filters != Filters():  # the cursor is a place in the list
        stop = start + limit + 1
        if q.strip():
            found = search_among(request, q, filters, given.sort, limit=stop, counting=given.counts)
            ids = found.ids[start:]
        else:
            counts = listing_counts(request, filters)
            ids = listing_ids(filters, given.sort or "oldest", counts, start, stop)
        products = load_published(ids[:limit])
        after = start + limit if len(ids) > limit else None
    else:  # the cursor is the last id seen
        products = published_after(start, limit + 1)
        after = products[limit - 1].pk if len(products) > limit else None
    if given.counts and found:
        facets = search_facets(request, q, filters, chosen, found)
    elif given.counts:
        facets = list_facets(request, filters, chosen)
    shown, soon = load_details(products[:limit]), count_if_missed(q, found) if found else None
    if are_worth_caching(request, chosen):
        keys = [*SEARCH_KEYS, *stock_keys(filters, given.sort, has_facets=given.counts)]
        cacheable(response, [*keys, *page_keys(shown)], soon or next_price_change(shown))
    return ProductPage(
        items=[_product(each, currency) for each in shown],
        next=str(after) if after else None,
        corrected=(found.corrected or None) if found else None,
        ignored=list(found.ignored) if found else [],
        filters=None if facets is None else [filter_out(facet) for facet in facets],
    )


@router.get("/{slug}", response=ProductOut, openapi_extra=problems(404))
def get_product(request: HttpRequest, response: HttpResponse, slug: str) -> ProductOut:
    """One published product, by its slug or by one that it used to have."""
    product = published_products().filter(slug=slug).first() or moved_to(Product, slug)
    shown = load_details([product]) if product and product.is_published else []
    if not shown:
        raise Http404
    cacheable(response, page_keys(shown), next_price_change(shown))
    return _product(shown[0], current_store().currency)


def _brand(brand: Brand) -> ProductBrand:
    return ProductBrand.model_validate(vars(brand) | {"url": brand_path(brand.slug, "ar")})


def _product(detail: ProductDetail, currency: str) -> ProductOut:
    product = detail.product
    computed = {
        "url": product_path(product.slug, "ar"),
        "brand": _brand(product.brand) if product.brand else None,
        "currency": currency,
        "pictures": [each.picture.url(1600) for each in detail.gallery],
        "addons": addons_out(product.addons, currency),
        "variants": [
            VariantOut(
                sku=variant.sku,
                price=decimal_string(offer.price, currency),
                compare_at=decimal_string(offer.was, currency) if offer.was else None,
                available=variant.availability != Availability.OUT,
                availability=variant.availability.value,
                choices=variant.choices,
                requires_shipping=variant.requires_shipping,
            )
            for variant, offer in detail.offers
        ],
    }
    return ProductOut.model_validate(vars(product) | computed)
