"""The price of one unit at one moment."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from dallah.shop.catalog.models import Product, Variant
from dallah.shop.money import WHOLE, share_of


class Offer(NamedTuple):
    price: int
    was: int | None  # a higher price, to show struck through
    until: datetime | None  # when a sale next starts or ends


class _Reduction(NamedTuple):
    price: int
    starts: datetime | None
    ends: datetime | None


def offer_for(item: Variant, now: datetime) -> Offer:
    """Sales do not stack: the lowest price wins. With `item.product` loaded, no query is made."""
    price, changes = item.price, []
    for reduced, starts, ends in _reductions(item):
        if ends and now >= ends:
            continue
        if starts and now < starts:
            changes.append(starts)
        else:
            price = min(price, reduced)
            changes += [ends] if ends else []
    usual = max(item.price, item.compare_at or 0)
    return Offer(price, usual if usual > price else None, min(changes, default=None))


def place_in_price_order(product: Product, variants: Sequence[Variant], now: datetime) -> None:
    """Set `sort_price` and `reprice_at`, without saving."""
    for variant in variants:
        if variant._state.fields_cache.get("product") is not product:
            variant.product = product
    offers = [offer_for(variant, now) for variant in variants]
    product.sort_price = min(offer.price for offer in offers)
    product.reprice_at = min((offer.until for offer in offers if offer.until), default=None)


def _reductions(item: Variant) -> Iterator[_Reduction]:
    if item.sale_price is not None and item.sale_price < item.price:
        yield _Reduction(item.sale_price, item.sale_starts, item.sale_ends)
    for terms in item.product.sale_terms:
        price = max(1, share_of(item.price, WHOLE - terms["rate"], WHOLE))
        yield _Reduction(price, _moment(terms["starts"]), _moment(terms["ends"]))


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None
