"""Pages of products: all of them, a category's, or a search's."""

from dataclasses import replace
from urllib.parse import urlencode

from django.core.paginator import InvalidPage, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dallah.shop.catalog.browse import ORDERINGS, Filters, in_order, matching, show
from dallah.shop.catalog.models import Category
from dallah.shop.catalog.page_keys import IN_STOCK, LISTINGS
from dallah.shop.catalog.slugs import moved_to
from dallah.shop.money import parse_amount
from dallah.shop.refusal import BadInput
from dallah.shop.search.find import LONGEST_QUERY, find
from dallah.shop.text import one_line
from dallah.web.limits import SEARCHES, client_of
from dallah.web.storefront.forms import whole_number
from dallah.web.storefront.frame import Frame, moved

PAGE_SIZE = 24


@require_safe
def all_products(request: HttpRequest) -> HttpResponse:
    return _listing(Frame(request))


@require_safe
def category_page(request: HttpRequest, slug: str) -> HttpResponse:
    frame = Frame(request)
    if category := frame.tree.with_slug(slug):
        return _listing(frame, category=category)
    if category := moved_to(Category, slug):
        return moved(request, category.path)
    raise Http404


@require_safe
def search_page(request: HttpRequest) -> HttpResponse:
    SEARCHES.hit(client_of(request))
    return _listing(Frame(request), query=one_line(request.GET.get("q", ""))[:LONGEST_QUERY])


def _listing(
    frame: Frame, *, category: Category | None = None, query: str | None = None
) -> HttpResponse:
    asked = {name: one_line(frame.request.GET.get(name, ""))[:30] for name in ("min", "max")}
    asked["stock"] = "1" if frame.request.GET.get("stock") else ""
    sorts = _sorts(searching=query is not None)
    sort = frame.request.GET.get("sort", "")
    asked["sort"] = sort if sort in sorts else ""
    filters, error = _filters(asked, frame.store.currency)
    if category:
        filters = replace(filters, category_ids=frame.tree.family_ids(category))

    products = matching(filters)
    ordered = products.order_by(*ORDERINGS[asked["sort"] or "featured"]).values_list(
        "pk", flat=True
    )
    if query is None:
        pages = Paginator(ordered, PAGE_SIZE)
    else:
        best_first = find(query)
        ids = list(ordered.filter(pk__in=best_first))
        ranks = {pk: rank for rank, pk in enumerate(best_first)}
        pages = Paginator(ids if asked["sort"] else sorted(ids, key=ranks.__getitem__), PAGE_SIZE)
    try:
        page = pages.page(whole_number(frame.request.GET.get("page")) or 1)
    except InvalidPage:
        raise Http404 from None
    shown = show(in_order(matching(Filters()), list(page)))

    def query_for(number: int) -> str:
        pairs = {"q": query, **asked, "page": number if number > 1 else ""}
        encoded = urlencode({name: value for name, value in pairs.items() if value})
        return f"?{encoded}" if encoded else ""

    response = frame.render(
        "listing.html",
        category=category,
        query=query,
        asked=asked,
        sorts=sorts,
        error=error,
        page=page,
        numbers=list(pages.get_elided_page_range(page.number, on_each_side=1, on_ends=1)),
        query_for=query_for,
        shown=shown,
    )
    return frame.public(response, shown, [LISTINGS, IN_STOCK] if filters.in_stock else [LISTINGS])


def _sorts(*, searching: bool) -> dict[str, str]:
    return {
        "": _("Best match") if searching else _("Our picks"),
        "newest": _("Newest"),
        "price-asc": _("Lowest price"),
        "price-desc": _("Highest price"),
    }


def _filters(asked: dict[str, str], currency: str) -> tuple[Filters, str]:
    """The filters, and why the prices were left out of them, if they were."""
    filters = Filters(in_stock=bool(asked["stock"]))
    try:
        low, high = (parse_amount(asked[n], currency) if asked[n] else None for n in ("min", "max"))
    except BadInput as refusal:
        return filters, str(refusal)
    if low is not None and high is not None and low > high:
        low, high = high, low
    return replace(filters, min_price=low, max_price=high), ""
