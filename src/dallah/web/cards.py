"""What a product's card shows, worked out here because a template takes far longer over it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from django.utils.translation import get_language

from dallah.shop.catalog.browse import Showing
from dallah.shop.catalog.models import Availability
from dallah.shop.money import money_writer
from dallah.shop.paths import product_path
from dallah.shop.pictures.models import Picture
from dallah.shop.text import in_language


class Card(NamedTuple):
    path: str
    label: str
    summary: str
    image: Picture | None
    sold_out: str  # the badge's text, or empty
    prices_differ: bool
    price: str
    was: str


def cards_of(
    shown: Sequence[Showing], currency: str, marked: Callable[[str], str] | None = None
) -> Iterator[Card]:
    language, money, mark = get_language(), money_writer(currency), marked or str
    for each in shown:
        product, offer = each.product, each.lead[1]
        summary = product.summary and in_language(language, product.summary, product.summary_en)
        yield Card(
            product_path(product.slug, language),
            mark(in_language(language, product.name, product.name_en)),
            summary and mark(summary),
            each.gallery[0].picture if each.gallery else None,
            str(Availability.OUT.label) if each.availability is Availability.OUT else "",
            each.prices_differ,
            money(offer.price),
            money(offer.was) if offer.was else "",
        )
