"""Calculates a variant's unit price at a given time, with sales applied."""

from collections.abc import Container, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from dallah.shop.catalog.models import Product, SaleTerms, Variant
from dallah.shop.money import WHOLE, share_of


class Offer(NamedTuple):
    price: int
    was: int | None  # a higher price, to show struck through
    until: datetime | None  # when a sale next starts or ends


# A lower price, with when it starts and ends.
Reduction = tuple[int, datetime | None, datetime | None]


def offer_for(item: Variant, now: datetime, product: Product | None = None) -> Offer:
    """Return the variant's price. It makes no query if `product` or `item.product` is loaded."""
    own = None if item.sale_price is None else (item.sale_price, item.sale_starts, item.sale_ends)
    return offer_from(item.price, item.compare_at, own, (product or item.product).sale_terms, now)


def offer_from(
    listed: int,
    compare_at: int | None,
    own_sale: Reduction | None,
    sales: Sequence[SaleTerms],
    now: datetime,
) -> Offer:
    """Return the price from raw values. Sales do not stack: the lowest price wins."""
    price, until = listed, None
    for reduced, starts, ends in _reductions(listed, own_sale, sales) if own_sale or sales else ():
        if ends and now >= ends:
            continue
        if starts and now < starts:
            change: datetime | None = starts
        else:
            price, change = min(price, reduced), ends
        until = min(until, change) if until and change else until or change
    usual = compare_at if compare_at and compare_at > listed else listed
    return Offer(price, usual if usual > price else None, until)


def lead_index(variants: Sequence[tuple[int | None, Offer]]) -> int:
    """Choose the variant that stands for its product, given each one's quantity and offer.

    It is the cheapest that can be bought, or else the cheapest. Of equals, it is the first.
    """
    if len(variants) == 1:
        return 0
    ranks = [(quantity == 0, offer.price) for quantity, offer in variants]
    return ranks.index(min(ranks))


def place_in_price_order(
    product: Product, variants: Sequence[Variant], now: datetime, sold_out: Container[int | None]
) -> None:
    """Set the columns that price order and price filters read, without saving.

    `sold_out` has the ids of empty stock items. As in `lead_index`, a product is represented by
    the variants that can be bought, or by all of them if none can.
    """
    prices, changes = [], []
    any_left = not sold_out or any(variant.stock_id not in sold_out for variant in variants)
    for variant in variants:
        price, _was, until = offer_for(variant, now, product)
        if sold_out and any_left and variant.stock_id in sold_out:
            variant.sort_price = None
        else:
            variant.sort_price = price
            prices.append(price)
        if until:
            changes.append(until)
    prices.sort()
    product.sort_price, product.price_spread = prices[0], prices[-1] - prices[0]
    product.reprice_at = min(changes) if changes else None


def _reductions(
    listed: int, own_sale: Reduction | None, sales: Sequence[SaleTerms]
) -> Iterator[Reduction]:
    if own_sale and own_sale[0] < listed:
        yield own_sale
    for terms in sales:
        price = max(1, share_of(listed, WHOLE - terms["rate"], WHOLE))
        times = terms["starts"], terms["ends"]
        starts, ends = (datetime.fromisoformat(each) if each else None for each in times)
        yield price, starts, ends
