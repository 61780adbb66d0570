"""Loads the product summaries that listings show, without building model instances."""

import json
from collections.abc import Sequence
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple

from django.utils import timezone

from dallah.shop.catalog.models import SaleTerms
from dallah.shop.catalog.offer import Offer, lead_index, offer_from
from dallah.shop.catalog.queries import OWN_SALE, RatingSums, galleries, read_rating, summary_rows
from dallah.shop.catalog.surrogate_keys import product_key
from dallah.shop.pictures.models import Size


class ProductSummary(NamedTuple):
    """It is immutable and hashable, so that threads can share it and its card can be memoized."""

    slug: str
    name: str
    name_en: str
    summary: str
    summary_en: str
    sizes: tuple[Size, ...]  # of the first picture that is ready
    lead: Offer  # see `lead_index`
    prices_differ: bool
    sold_out: bool
    until: datetime | None  # when one of its prices next changes
    page_keys: tuple[str, ...]
    id: int
    needs_choice: bool  # it has options, or an add-on that is required
    rating: RatingSums | None


def load_summaries(ids: Sequence[int]) -> list[ProductSummary]:
    """Return the published products among `ids`, in order. Usually it takes one query."""
    now = timezone.now()
    found = {row[0]: row for row in summary_rows(ids)}
    unready = [pk for pk, row in found.items() if row[2] == "[]"]
    waiting = galleries(unready) if unready else {}
    summaries = []
    for pk, status, picture, terms, variants, *rest in filter(None, map(found.get, ids)):
        has_options, addons, sums, *texts = rest
        if status != "published" or variants == "[]":
            continue
        sizes, keys = json.loads(picture) if picture else [], [product_key(pk)]
        if pk in waiting:
            pictures = [each.picture for each in waiting[pk]]
            sizes = next((each.sizes for each in pictures if each.ready), [])
            keys += [each.page_key for each in pictures if not each.ready]
        prices = _prices(json.loads(variants), [] if terms == "[]" else json.loads(terms), now)
        needs_choice = bool(has_options) or (
            addons != "[]" and any(each["required"] for each in json.loads(addons))
        )
        rating = read_rating(sums) if sums else None
        fields = (*texts, tuple(map(tuple, sizes)), *prices, tuple(keys), pk, needs_choice, rating)
        summaries.append(ProductSummary._make(fields))
    return summaries


def _prices(
    variants: list[Any], terms: list[SaleTerms], now: datetime
) -> tuple[Offer, bool, bool, datetime | None]:
    offers, prices, changes = [], set(), []
    for row in sorted(variants, key=itemgetter(-1)):  # by position
        sale_price, _starts, _ends, price, compare_at, quantity, _position = row
        own_sale: Any = None if sale_price is None else OWN_SALE.values(row)
        offer = offer_from(price, compare_at, own_sale, terms, now)
        offers.append((quantity, offer))
        prices.add(offer.price)
        if offer.until:
            changes.append(offer.until)
    quantity, lead = offers[lead_index(offers)]
    return lead, len(prices) > 1, quantity == 0, min(changes) if changes else None
