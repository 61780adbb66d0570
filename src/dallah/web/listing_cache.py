"""Lists' sizes, first pages, newest products, cards and facets, for the storefront and the API.

What does not depend on a shopper's filters is kept in the fragment cache.
"""

from collections.abc import Sequence
from dataclasses import replace

from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import get_language

from dallah.infra.pagecache.fragment_cache import get_or_set, get_or_set_records
from dallah.shop.catalog.browse import Filters, next_price_change
from dallah.shop.catalog.facets import PARAMETERS, Facet, FacetValue, count_facets
from dallah.shop.catalog.listing_queries import (
    ListingCounts,
    count_members,
    count_published,
    listing_ids,
)
from dallah.shop.catalog.models import FilterEntry
from dallah.shop.catalog.search_restriction import SearchRestriction
from dallah.shop.catalog.summaries import ProductSummary, load_summaries
from dallah.shop.catalog.surrogate_keys import ASSORTMENT, IN_STOCK, LISTINGS, VARIANTS
from dallah.shop.search.find import SearchResult, search

MOST_COUNTED = 10_000  # products; the facets of a longer list count its newest ones
MOST_CACHED_VALUES = 2  # a page with more is not cached, since such combinations are endless


def listing_counts(request: HttpRequest, filters: Filters, *, exact: bool = True) -> ListingCounts:
    """Without `exact`, the size of the category or brand is only an estimate, which is cheaper."""

    def size(scope: Filters) -> int:
        return get_or_set(request.META, scope, lambda: (count_published(scope), [ASSORTMENT]))

    def estimate(one_set: Filters) -> int:  # it only chooses a plan, so it may lag
        name = "estimate", one_set
        return get_or_set(request.META, name, lambda: (count_members(one_set), [ASSORTMENT]))

    estimates = tuple(estimate(Filters(values=(each,))) for each in filters.values)
    scope = Filters(filters.category_ids, brand_id=filters.brand_id)
    is_rough = not exact and bool(scope.category_ids) != bool(scope.brand_id)
    return ListingCounts(size(Filters()), estimate(scope) if is_rough else size(scope), estimates)


def page_ids(
    request: HttpRequest, filters: Filters, order: str, counts: ListingCounts, start: int, stop: int
) -> list[int]:
    """`listing_ids`. A list's first page outlives a change of price, if prices do not order it."""

    def load() -> tuple[list[int], list[str]]:
        return listing_ids(filters, order, counts, start, stop), [ASSORTMENT]

    if start or filters.tests_products or order.startswith("price"):
        return load()[0]
    return get_or_set(request.META, ("first page", filters, order, stop), load)


def newest_product_ids(
    request: HttpRequest, category_ids: tuple[int, ...], limit: int, *, in_stock: bool
) -> list[int]:
    def load() -> tuple[list[int], list[str]]:
        filters = Filters(category_ids, in_stock=in_stock)
        ids = listing_ids(filters, "newest", listing_counts(request, filters), 0, limit)
        return ids, [LISTINGS, IN_STOCK] if in_stock else [ASSORTMENT]

    return get_or_set(request.META, ("newest", category_ids, limit, in_stock), load)


def summaries_of(request: HttpRequest, ids: Sequence[int]) -> list[ProductSummary]:
    """`load_summaries`, but each is loaded once for all the pages that show it."""

    def load(missing: list[int]) -> dict[int, tuple[ProductSummary, Sequence[str]]]:
        return {each.id: (each, each.page_keys) for each in load_summaries(missing)}

    found = get_or_set_records(request.META, "summary", ids, load)
    summaries = [found[pk] for pk in ids if pk in found]
    changed_at = next_price_change(summaries)  # no write marks a sale's start or end
    return load_summaries(ids) if changed_at and changed_at <= timezone.now() else summaries


def has_filter_values(request: HttpRequest) -> bool:
    def load() -> tuple[bool, list[str]]:
        exists = FilterEntry.objects.exists()
        return exists, [] if exists else [LISTINGS]  # a stale `True` only costs a count

    return get_or_set(request.META, "has_filter_values", load)


def list_facets(
    request: HttpRequest, filters: Filters, chosen: Sequence[FacetValue]
) -> list[Facet]:
    def find(some: Filters) -> tuple[list[int], bool]:
        counts = listing_counts(request, some)
        ids = listing_ids(some, "newest", counts, 0, min(counts.listing, MOST_COUNTED + 1))
        return ids[:MOST_COUNTED], len(ids) > MOST_COUNTED

    def load() -> tuple[list[Facet], list[str]]:
        return count_facets(filters, chosen, find), [ASSORTMENT, VARIANTS]

    if filters.tests_products:
        return load()[0]
    return get_or_set(request.META, ("facets", filters, get_language()), load)


def search_among(
    request: HttpRequest,
    query: str,
    filters: Filters,
    sort: str = "",
    *,
    limit: int,
    counting: bool = False,
) -> SearchResult:
    """Search the products that pass `filters`, in the order `sort` or else by relevance."""
    among = None
    if sort or filters != Filters():
        is_sized = replace(filters, in_stock=False) != Filters()  # stock alone needs no sizes
        counts = listing_counts(request, filters, exact=False) if is_sized else None
        among = SearchRestriction(filters, sort, counts)
    return search(query, among=among, limit=limit, counting=counting)


def is_complete(found: SearchResult) -> bool:
    return not found.more and len(found.ids) >= found.count


def search_facets(
    request: HttpRequest,
    query: str,
    filters: Filters,
    chosen: Sequence[FacetValue],
    found: SearchResult,
) -> list[Facet]:
    """`found` is the result of the same search, which saves running it again if it is complete."""

    def find(some: Filters) -> tuple[list[int], bool]:
        if some == filters and is_complete(found):
            return found.ids, False
        every = search_among(request, query, some, limit=MOST_COUNTED, counting=True)
        return every.ids, every.more

    return [] if found.missed else count_facets(filters, chosen, find)


def stock_keys(filters: Filters, sort: str, *, has_facets: bool) -> list[str]:
    """Return the surrogate keys of the changes in stock that can alter such a list."""
    follows_variants = has_facets or filters.by_price or filters.values or sort.startswith("price")
    return [IN_STOCK] * filters.in_stock + [VARIANTS] * bool(follows_variants)


def are_worth_caching(request: HttpRequest, chosen: Sequence[FacetValue]) -> bool:
    """True for a few values that exist, spelt as the shop's own links spell them."""
    given = {(name, text) for name in PARAMETERS for text in request.GET.getlist(name)}
    known = {(value.parameter, value.code) for value in chosen if value.exists}
    return len(given) <= MOST_CACHED_VALUES and given == known
