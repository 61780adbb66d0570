"""A product page's schema.org data: a `Product`, or a `ProductGroup` if it has options."""

from collections.abc import Sequence

from dallah.shop.catalog.browse import ProductDetail
from dallah.shop.catalog.models import Availability, Category, Variant
from dallah.shop.catalog.offer import Offer
from dallah.shop.catalog.queries import RatingSums
from dallah.shop.feeds.variant_facts import (
    group_id,
    gtin_of,
    trait_of,
    traits_of,
    variant_path,
    with_vat,
)
from dallah.shop.money import decimal_string
from dallah.shop.reviews.models import Review
from dallah.shop.store.models import Store
from dallah.shop.text import localized

Data = dict[str, object]

_AVAILABILITY = {
    Availability.IN: "https://schema.org/InStock",
    Availability.LOW: "https://schema.org/LimitedAvailability",
    Availability.OUT: "https://schema.org/OutOfStock",
}
_PROPERTIES = ("color", "size", "material", "pattern")


def product_data(
    detail: ProductDetail,
    trail: list[Category],
    description: str,
    attributes: Sequence[tuple[str, str]],
    store: Store,
    origin: str,
) -> Data:
    product = detail.product
    images = {each.picture_id: each.picture.full_url(1200, origin) for each in detail.gallery}
    data: Data = {
        "@context": "https://schema.org",
        "@type": "ProductGroup" if product.options else "Product",
        "name": product.label,
        "url": origin + product.path,
        "description": description[:1000],
        "brand": product.brand and {"@type": "Brand", "name": product.brand.label},
        "additionalProperty": [
            {"@type": "PropertyValue", "name": name, "value": values} for name, values in attributes
        ],
        "keywords": ", ".join(localized(tag["name"], tag["name_en"]) for tag in product.tags),
        "category": " > ".join(category.label for category in trail),
        "image": list(images.values()),
    }
    if not product.options:
        return _filled(data | _variant_data(*detail.lead, store, origin))
    cover = next(iter(images.values()), "")
    traits = dict.fromkeys(map(trait_of, product.options))
    data["productGroupID"] = group_id(product)
    data["variesBy"] = [f"https://schema.org/{name}" for name in traits if name in _PROPERTIES]
    data["hasVariant"] = [
        _filled(
            {
                "@type": "Product",
                "name": variant.full_label,
                "image": images.get(variant.picture_id or 0, cover),
                **_variant_data(variant, offer, store, origin),
            }
        )
        for variant, offer in detail.offers
    ]
    return _filled(data)


def review_data(rating: RatingSums | None, shown: Sequence[Review]) -> Data:
    """Reviews are of the whole product, so a `ProductGroup` has them and its variants do not."""
    if rating is None:
        return {}
    scale = {"bestRating": 5, "worstRating": 1}
    summary = {"ratingValue": float(rating.average), "ratingCount": rating.reviews}
    return {
        "aggregateRating": {"@type": "AggregateRating", **summary, **scale},
        "review": [
            _filled(
                {
                    "@type": "Review",
                    "author": {"@type": "Person", "name": each.author},
                    "datePublished": each.created_at.date().isoformat(),
                    "reviewRating": {"@type": "Rating", "ratingValue": each.stars, **scale},
                    "reviewBody": each.text,
                }
            )
            for each in shown
        ],
    }


def _variant_data(variant: Variant, offer: Offer, store: Store, origin: str) -> Data:
    return {
        "sku": variant.sku,
        "gtin": gtin_of(variant),
        **{name: value for name, value in traits_of(variant).items() if name in _PROPERTIES},
        "offers": [
            {
                "@type": "Offer",
                "sku": variant.sku,
                "url": origin + variant_path(variant),
                "price": decimal_string(with_vat(offer.price, variant, store), store.currency),
                "priceCurrency": store.currency,
                "availability": _AVAILABILITY[variant.availability],
            }
        ],
    }


def _filled(data: Data) -> Data:
    return {name: value for name, value in data.items() if value}
