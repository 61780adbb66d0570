"""The price of one unit at one moment."""

from datetime import datetime
from typing import NamedTuple

from dallah.shop.catalog.models import Variant


class Offer(NamedTuple):
    price: int
    was: int | None  # a higher price, to show struck through
    until: datetime | None  # when a sale next starts or ends


def offer_for(item: Variant, now: datetime) -> Offer:
    was = item.compare_at if item.compare_at and item.compare_at > item.price else None
    if item.sale_price is None or item.sale_price >= item.price:
        return Offer(item.price, was, None)
    if item.sale_ends and now >= item.sale_ends:
        return Offer(item.price, was, None)
    if item.sale_starts and now < item.sale_starts:
        return Offer(item.price, was, item.sale_starts)
    return Offer(item.sale_price, was or item.price, item.sale_ends)
