"""The home page, which is made of the merchant's sections."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.http import HttpRequest, HttpResponse
from django.utils.functional import cached_property
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dallah.infra.pagecache.fragment_cache import get_or_set
from dallah.shop.catalog.brands import brands_on_sale
from dallah.shop.catalog.listing_queries import home_page_ids
from dallah.shop.catalog.models import Brand, Category
from dallah.shop.catalog.summaries import ProductSummary
from dallah.shop.catalog.surrogate_keys import IN_STOCK, LISTINGS, VARIANTS, product_key
from dallah.shop.design.editing import MOST_PRODUCTS
from dallah.shop.design.links import linked_product_ids, resolve_links
from dallah.shop.design.models import ON_EVERY_PAGE, Kind, Section, SectionItem, Source
from dallah.shop.design.product_rows import best_selling_ids, on_offer_ids
from dallah.shop.design.publishing import next_change
from dallah.shop.paths import local
from dallah.shop.pictures.models import Picture, picture_key
from dallah.web.listing_cache import newest_product_ids, summaries_of
from dallah.web.storefront.navigation import path_of
from dallah.web.storefront.page_renderer import PageRenderer

MOST_CATEGORIES, MOST_BRANDS = 10, 18
_CANDIDATES = 2 * MOST_PRODUCTS  # for a row that leaves out what is sold out


@dataclass
class ShownItem:
    heading: str
    text: str
    path: str  # empty if it has no link, or its target is gone
    picture: Picture | None
    phone_picture: Picture | None


@dataclass
class ShownSection:
    """A section as its template gets it."""

    kind: str
    heading: str
    side_by_side: bool
    path: str = ""  # of "See all"
    entries: Sequence[ShownItem | ProductSummary | Category | Brand] = field(default_factory=list)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    page = HomePage(PageRenderer(request))
    until = next_change((each for each, _items in page.around.design), page.renderer.now)
    return page.renderer.public(page.render(), page.summaries, page.keys, until)


class HomePage:
    """Loads what the sections that are due show. All their products come from one query."""

    def __init__(self, renderer: PageRenderer) -> None:
        self.renderer, self.around = renderer, renderer.around
        self._due = [
            (section, items)
            for section, items in self.around.design
            if section.kind not in ON_EVERY_PAGE and section.is_shown_at(renderer.now)
        ]
        self._featured, self._unfeatured = home_page_ids()
        self._ids = {
            section.position: self._product_ids(section, items)
            for section, items in self._due
            if section.kind == Kind.PRODUCTS
        }
        wanted = {
            pk for ids in (self._featured, self._unfeatured, *self._ids.values()) for pk in ids
        }
        self.summaries = summaries_of(renderer.request, sorted(wanted))
        self._by_key = {key: each for each in self.summaries for key in each.page_keys}
        others = [items for section, items in self._due if section.kind != Kind.PRODUCTS]
        self._links = resolve_links((item.link for some in others for item in some), renderer.tree)
        pictures = [pk for some in others for item in some for pk in item.picture_ids]
        self.keys = [LISTINGS, *map(picture_key, pictures)]
        self._depend_on([renderer.store.banner])

    def render(self, previewed: datetime | None = None) -> HttpResponse:
        shown = [self._show(section, items) for section, items in self._due]
        return self.renderer.render(
            "home.html",
            sections=[each for each in shown if each.entries or each.kind in _NEED_NO_ENTRIES],
            featured=self._products(self._featured)[:8],
            newest=self._products(self._unfeatured),
            previewed=previewed and previewed.astimezone(self.renderer.store.time_zone),
        )

    def _show(self, section: Section, items: list[SectionItem]) -> ShownSection:
        shown = ShownSection(section.kind, section.heading, section.side_by_side)
        category = self._category_of(section)
        if section.kind == Kind.PRODUCTS:
            heading, shown.path = _row_heading(section.source, category)
            shown.heading, shown.entries = shown.heading or heading, self._row(section)
        elif section.kind == Kind.CATEGORIES:
            shown.entries = categories = self.renderer.tree.children(category)[:MOST_CATEGORIES]
            self._depend_on([each.picture for each in categories])
        elif section.kind == Kind.BRANDS:
            shown.entries = self._brands
            self._depend_on([each.logo for each in self._brands])
        else:
            entries = [self._show_item(item) for item in items]
            shown.entries = [
                each for each in entries if each.picture or section.kind != Kind.BANNERS
            ]
        return shown

    @cached_property
    def _brands(self) -> list[Brand]:
        return list(brands_on_sale().select_related("logo").order_by("key")[:MOST_BRANDS])

    def _show_item(self, item: SectionItem) -> ShownItem:
        pictures = item.pictures_in(get_language() or "ar")
        return ShownItem(item.heading, item.body, path_of(item, self._links), *pictures)

    def _product_ids(self, section: Section, items: list[SectionItem]) -> list[int]:
        request, category = self.renderer.request, self._category_of(section)
        match section.source:
            case Source.CHOSEN:
                return linked_product_ids(item.link for item in items)
            case Source.FEATURED:
                return self._featured
            case Source.UNFEATURED:
                return self._unfeatured
            case Source.BEST_SELLING:
                return get_or_set(request.META, "best_selling", _load_best_selling)
            case Source.ON_OFFER:
                return get_or_set(request.META, "on_offer", _load_offers)
            case Source.CATEGORY if category:
                family = self.renderer.tree.family_ids(category)
                return newest_product_ids(request, family, section.count, in_stock=True)
            case Source.NEWEST:
                return newest_product_ids(request, (), section.count, in_stock=True)
        return []  # its category has been deleted

    def _row(self, section: Section) -> list[ProductSummary]:
        products = self._products(self._ids[section.position])
        if section.source == Source.ON_OFFER:
            products = [each for each in products if each.lead.was]
            self.keys.append(VARIANTS)
        if section.source in (Source.NEWEST, Source.CATEGORY):
            self.keys.append(IN_STOCK)  # a product that comes back may belong in the row
        if section.source in (Source.ON_OFFER, Source.BEST_SELLING):
            products = [each for each in products if not each.sold_out]
        return products if section.is_chosen_row else products[: section.count]

    def _products(self, ids: Sequence[int]) -> list[ProductSummary]:
        return [self._by_key[key] for key in map(product_key, ids) if key in self._by_key]

    def _category_of(self, section: Section) -> Category | None:
        return self.renderer.tree.by_id.get(section.category_id or 0)

    def _depend_on(self, pictures: Sequence[Picture | None]) -> None:
        self.keys += [each.page_key for each in pictures if each]


_NEED_NO_ENTRIES = (Kind.WELCOME, Kind.PROMISES)


def _load_best_selling() -> tuple[list[int], list[str]]:
    return best_selling_ids(_CANDIDATES), [LISTINGS]


def _load_offers() -> tuple[list[int], list[str]]:
    return on_offer_ids(_CANDIDATES), [LISTINGS, VARIANTS]


def _row_heading(source: str, category: Category | None) -> tuple[str, str]:
    """Return a row's usual heading, and the listing that has more of its products, if any."""
    if source == Source.CATEGORY and category:
        return category.label, category.path
    if source in (Source.NEWEST, Source.UNFEATURED):
        return _("New arrivals"), local("/products?sort=newest")
    if source == Source.FEATURED:
        return _("Our picks"), local("/products")
    others: dict[str, str] = {Source.BEST_SELLING: _("Best sellers"), Source.ON_OFFER: _("Offers")}
    return others.get(source, _("Our picks")), ""
