"""Computes what product cards show. This is much faster in Python than in a template."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple

from django.utils.translation import get_language
from django.utils.translation import gettext as _
from markupsafe import Markup, escape

from dallah.shop.catalog.models import Availability
from dallah.shop.catalog.offer import Offer
from dallah.shop.catalog.summaries import ProductSummary
from dallah.shop.money import money_writer
from dallah.shop.paths import product_path
from dallah.shop.pictures.models import Size, Sources, sources_of
from dallah.shop.text import in_language

_FRAMES = {"2:3": 2 / 3, "3:4": 3 / 4, "4:5": 4 / 5, "1:1": 1, "4:3": 4 / 3}
MEMOIZED_CARDS = 1500  # in each language


class Card(NamedTuple):
    """A theme's copy of `parts.html` unpacks exactly these fields."""

    path: str
    label: str
    summary: str
    image: Sources | None
    sold_out: str  # the badge's text, or empty
    prices_differ: bool
    price: str
    was: str


def cards_of(
    shown: Iterable[ProductSummary], currency: str, marked: Callable[[str], str] | None = None
) -> Iterator[Card]:
    language, money, mark = get_language(), money_writer(currency), marked or str
    for each in shown:
        summary = each.summary and in_language(language, each.summary, each.summary_en)
        yield Card(
            product_path(each.slug, language),
            mark(in_language(language, each.name, each.name_en)),
            summary and mark(summary),
            sources_of(each.sizes) if each.sizes else None,
            str(Availability.OUT.label) if each.sold_out else "",
            each.prices_differ,
            money(each.lead.price),
            money(each.lead.was) if each.lead.was else "",
        )


class DrawnCard(NamedTuple):
    """A card's HTML, apart from its texts, in which a search marks the words that it matched."""

    picture: Markup
    path: Markup
    label: str
    summary: str
    price: Markup


def card_drawer(
    draw_picture: Callable[[Card, ProductSummary, bool], Markup],
    draw_price: Callable[[Card, ProductSummary], Markup],
) -> Callable[[Sequence[ProductSummary], str, int], tuple[str, list[DrawnCard]]]:
    """Given two macros of one language, return a function that gives a list's frame and cards.

    A product is on many pages, so its card is drawn once for as long as its summary is the same.
    """

    @lru_cache(MEMOIZED_CARDS)
    def draw(product: ProductSummary, currency: str, is_eager: bool) -> DrawnCard:
        [card] = cards_of([product], currency)
        picture, price = draw_picture(card, product, is_eager), draw_price(card, product)
        return DrawnCard(picture, escape(card.path), card.label, card.summary, price)

    def draw_all(
        shown: Sequence[ProductSummary], currency: str, eager: int
    ) -> tuple[str, list[DrawnCard]]:
        cards = [draw(each, currency, at < eager) for at, each in enumerate(shown)]
        return frame_for([each.sizes for each in shown]), cards

    return draw_all


def saving_label(offer: Offer) -> str:
    """Return "20% off". It is rounded down, after allowing for the rounding of the price itself."""
    if not offer.was:
        return ""
    percent = min(100, (2 * (offer.was - offer.price) + 1) * 50 // offer.was)
    return _("%(percent)s%% off") % {"percent": percent} if percent else _("On offer")


def frame_for(pictures: Iterable[Sequence[Size]]) -> str:
    """Return the shape that suits most of these pictures, each given by its sizes."""
    shapes = [sizes[-1][0] / sizes[-1][1] for sizes in pictures if sizes]
    return _nearest_frame(median_low(shapes or [1]))


@lru_cache(maxsize=256)
def _nearest_frame(shape: float) -> str:
    return min(_FRAMES, key=lambda name: abs(_FRAMES[name] - shape))
