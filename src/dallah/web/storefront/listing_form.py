"""Reads a listing's filters, sort order and page number, and writes the links that change them."""

from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlencode

from django.utils.functional import cached_property
from django.utils.translation import gettext as _

from dallah.shop.catalog.browse import Filters
from dallah.shop.catalog.facets import PARAMETERS, FacetValue, choose_values, value_filters
from dallah.shop.catalog.models import Category
from dallah.shop.money import format_money, parse_amount
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line
from dallah.web.listing_cache import are_worth_caching
from dallah.web.storefront.forms import whole_number
from dallah.web.storefront.navigation import category_choices
from dallah.web.storefront.page_renderer import PageRenderer


class ListingForm:
    """`query` is what was searched for, or `None` if the listing is not a search."""

    def __init__(self, renderer: PageRenderer, query: str | None = None) -> None:
        given = renderer.request.GET
        self._renderer, self.query = renderer, query
        self.sorts = {
            "": _("Our picks") if query is None else _("Best match"),
            "newest": _("Newest"),
            "price-asc": _("Lowest price"),
            "price-desc": _("Highest price"),
        }
        self.asked = {name: one_line(given.get(name, ""))[:30] for name in ("min", "max")}
        self.asked["stock"] = "1" if given.get("stock") else ""
        self.asked["sort"] = sort if (sort := given.get("sort", "")) in self.sorts else ""
        self.asked["category"] = ""
        self.wants_counts = bool(given.get("counts"))
        self.number = whole_number(given.get("page")) or 1
        self.filters, self.error = Filters(in_stock=bool(self.asked["stock"])), ""
        self.chosen: list[FacetValue] = []
        self._within = renderer.tree.with_slug(given.get("category", "")) if query else None
        if self._within:
            self.narrow_to(self._within)
            self.asked["category"] = self._within.slug
        self._has_values = not given.keys().isdisjoint(PARAMETERS)
        has_prices = bool(self.asked["min"] or self.asked["max"])
        for read in [self._read_prices] * has_prices + [self._read_values] * self._has_values:
            try:
                read()
            except BadInput as refusal:
                self.error = str(refusal)

    def narrow_to(self, category: Category) -> None:
        self.filters = replace(self.filters, category_ids=self._renderer.tree.family_ids(category))

    @cached_property
    def is_worth_caching(self) -> bool:
        """False if a parameter has a value that the shop's own links and forms never send."""
        request = self._renderer.request
        understood = {**self.asked, "page": str(self.number), "counts": "1"}
        return (
            not self.error
            and all(text in ("", understood.get(name, text)) for name, text in request.GET.items())
            and (not self._has_values or are_worth_caching(request, self.chosen))
        )

    def categories(self) -> tuple[tuple[str, str], ...]:
        """Return the slugs and labels for the category filter."""
        if self._within:
            return category_choices(self._renderer.tree, self._within)
        return self._renderer.around.category_choices

    def filters_in_use(self) -> Iterator[tuple[str, str]]:
        """Yield the label of each filter in use, and the query string of the list without it."""
        if self._within:
            yield self._within.label, self._query_without(("category", self._within.slug))
        for value in self.chosen:
            label = ": ".join(filter(None, [value.filter_label, value.label]))
            yield label, self._query_without((value.parameter, value.code))
        for name, amount, wording in (
            ("min", self.filters.min_price, _("From %(price)s")),
            ("max", self.filters.max_price, _("Up to %(price)s")),
        ):
            if amount is not None:
                price = format_money(amount, self._renderer.store.currency)
                yield wording % {"price": price}, self._query_without((name, self.asked[name]))
        if self.filters.in_stock:
            yield _("In stock only"), self._query_without(("stock", "1"))

    def query_for(self, number: int) -> str:
        parts = filter(None, [self._encoded, f"page={number}" if number > 1 else ""])
        return f"?{encoded}" if (encoded := "&".join(parts)) else ""

    def _query_without(self, pair: tuple[str, str]) -> str:
        encoded = urlencode([each for each in self._pairs if each != pair])
        return f"?{encoded}" if encoded else ""

    @cached_property
    def _pairs(self) -> list[tuple[str, str]]:
        single = [(name, text) for name, text in {"q": self.query, **self.asked}.items() if text]
        return single + [(value.parameter, value.code) for value in self.chosen]

    @cached_property
    def _encoded(self) -> str:
        return urlencode(self._pairs)

    def _read_prices(self) -> None:
        asked, currency = self.asked, self._renderer.store.currency
        low, high = (parse_amount(asked[n], currency) if asked[n] else None for n in ("min", "max"))
        if low is not None and high is not None and low > high:
            low, high, asked["min"], asked["max"] = high, low, asked["max"], asked["min"]
        self.filters = replace(self.filters, min_price=low, max_price=high)

    def _read_values(self) -> None:
        given = self._renderer.request.GET
        self.chosen = choose_values({name: given.getlist(name) for name in PARAMETERS})
        self.filters = replace(self.filters, values=value_filters(self.chosen))
