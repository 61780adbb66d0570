"""Product listings: the whole catalog, a category, a brand, or search results."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from django.core.paginator import InvalidPage, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from dallah.infra.pagecache.cacheable import cacheable
from dallah.shop.catalog.browse import Filters
from dallah.shop.catalog.facets import Facet
from dallah.shop.catalog.listing_queries import listing_ids
from dallah.shop.catalog.models import Brand, Category
from dallah.shop.catalog.slugs import moved_to
from dallah.shop.catalog.surrogate_keys import LISTINGS
from dallah.shop.search.find import LONGEST_READ, SearchResult
from dallah.shop.search.highlight import highlight
from dallah.shop.text import one_line
from dallah.web.listing_cache import (
    has_filter_values,
    is_complete,
    list_facets,
    listing_counts,
    page_ids,
    search_among,
    search_facets,
    stock_keys,
    summaries_of,
)
from dallah.web.rate_limits import SEARCHES, client_of
from dallah.web.search_misses import SEARCH_KEYS, count_if_missed
from dallah.web.storefront.listing_form import ListingForm
from dallah.web.storefront.page_renderer import PageRenderer, permanent_redirect

PAGE_SIZE = 24
COUNTED_IN_FULL = 500  # a longer list, once filtered, is read only as far as the page
# Counting facets costs more than the rest of the page, and most shoppers never open them. So they
# come with the page only for a short list in a small catalog, and otherwise on request.
FACETS_WITH_LIST, FACETS_WITH_CATALOG = 300, 20_000


@require_safe
def all_products(request: HttpRequest) -> HttpResponse:
    return _browse(PageRenderer(request))


@require_safe
def category_page(request: HttpRequest, slug: str) -> HttpResponse:
    renderer = PageRenderer(request)
    if category := renderer.tree.with_slug(slug):
        return _browse(renderer, category=category)
    if category := moved_to(Category, slug):
        return permanent_redirect(request, category.path)
    raise Http404


@require_safe
def brand_page(request: HttpRequest, slug: str) -> HttpResponse:
    if brand := Brand.objects.select_related("logo").filter(slug=slug).first():
        return _browse(PageRenderer(request), brand=brand)
    if brand := moved_to(Brand, slug):
        return permanent_redirect(request, brand.path)
    raise Http404


@require_safe
def search_page(request: HttpRequest) -> HttpResponse:
    SEARCHES.hit(client_of(request))
    query = one_line(request.GET.get("q", ""))[:LONGEST_READ]
    form = ListingForm(renderer := PageRenderer(request), query)
    filters, stop = form.filters, form.number * PAGE_SIZE
    found = search_among(request, query, filters, form.asked["sort"], limit=stop, counting=True)
    count_facets = partial(search_facets, request, query, filters, form.chosen, found)
    facets = _facets(request, form, count_facets, is_short=is_complete(found))
    ids, more_than = found.ids[stop - PAGE_SIZE :], found.more * found.count
    response = _render(renderer, form, ids, found.count, more_than, facets, found=found)
    if (soon := count_if_missed(query, found)) and form.is_worth_caching:
        cacheable(response, response["Surrogate-Key"].split(), soon)
    return response


def _browse(
    renderer: PageRenderer, category: Category | None = None, brand: Brand | None = None
) -> HttpResponse:
    request, form = renderer.request, ListingForm(renderer)
    if form.chosen or form.wants_counts:  # these can cost as much as a search
        SEARCHES.hit(client_of(request))
    if category:
        form.narrow_to(category)
    filters = replace(form.filters, brand_id=brand.pk) if brand else form.filters
    start, counts = (form.number - 1) * PAGE_SIZE, listing_counts(request, filters)
    if start and start >= counts.listing:
        raise Http404
    order, stop = form.asked["sort"] or "featured", start + PAGE_SIZE
    count, more_than = counts.listing, 0
    if not filters.tests_products:
        ids = page_ids(request, filters, order, counts, start, stop)
    elif counts.smallest <= COUNTED_IN_FULL:
        every = listing_ids(filters, order, counts, 0, counts.listing)
        ids, count = every[start:stop], len(every)
    else:
        ids = listing_ids(filters, order, counts, start, stop + 1)
        count = start + len(ids)
        ids, more_than = ids[:PAGE_SIZE], stop if count > stop else 0
    count_facets = partial(list_facets, request, filters, form.chosen)
    facets = _facets(request, form, count_facets, is_short=counts.listing <= FACETS_WITH_LIST)
    return _render(renderer, form, ids, count, more_than, facets, category=category, brand=brand)


def _facets(
    request: HttpRequest, form: ListingForm, count: Callable[[], list[Facet]], *, is_short: bool
) -> list[Facet] | None:
    """Return the page's facets, or `None` if the shopper must ask for them."""
    if not has_filter_values(request):
        return []
    is_cheap = is_short and listing_counts(request, Filters()).catalog <= FACETS_WITH_CATALOG
    return count() if is_cheap or form.wants_counts else None


def _render(
    renderer: PageRenderer,
    form: ListingForm,
    ids: list[int],
    count: int,
    more_than: int,
    facets: list[Facet] | None,
    *,
    category: Category | None = None,
    brand: Brand | None = None,
    found: SearchResult | None = None,
) -> HttpResponse:
    """Render the page with these `ids`. With `more_than`, `count` is only a lower bound."""
    pages = Paginator(range(count), PAGE_SIZE)
    try:
        page = pages.page(form.number)
    except InvalidPage:
        raise Http404 from None
    shown = summaries_of(renderer.request, ids)
    response = renderer.render(
        "listing.html",
        category=category,
        brand=brand,
        query=form.query,
        found=found,
        more_than=more_than,
        marked=(lambda text: highlight(text, found.words)) if found else None,
        asked=form.asked,
        sorts=form.sorts,
        categories=form.categories,
        error=form.error,
        chosen=form.chosen,
        filters_in_use=form.filters_in_use,
        facets=facets,
        wants_counts=form.wants_counts,
        page=page,
        numbers=list(pages.get_elided_page_range(page.number, on_each_side=1, on_ends=1)),
        query_for=form.query_for,
        shown=shown,
    )
    if not form.is_worth_caching:
        return response
    keys = stock_keys(form.filters, form.asked["sort"], has_facets=facets is not None)
    keys += SEARCH_KEYS if found else [LISTINGS]
    keys += [brand.logo.page_key] if brand and brand.logo else []
    return renderer.public(response, shown, keys)
