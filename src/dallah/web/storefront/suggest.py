"""Search suggestions, shown while the shopper types."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dallah.infra.pagecache.cacheable import cacheable
from dallah.shop.catalog.browse import next_price_change, page_keys
from dallah.shop.search.find import LONGEST_QUERY, search
from dallah.shop.search.highlight import highlight
from dallah.shop.store.models import current_store
from dallah.shop.text import one_line
from dallah.web.listing_cache import summaries_of
from dallah.web.rate_limits import SUGGESTIONS, client_of
from dallah.web.search_misses import SEARCH_KEYS

MOST_SUGGESTED = 6


@require_safe
def suggestions(request: HttpRequest) -> HttpResponse:
    """Return the suggestion list as an HTML fragment, which is empty if nothing matches."""
    SUGGESTIONS.hit(client_of(request))
    query = one_line(request.GET.get("q", ""))[:LONGEST_QUERY]
    found = search(query, limit=MOST_SUGGESTED, typing=True)
    shown = summaries_of(request, found.ids)
    context = {
        "shown": shown,
        "currency": current_store().currency,
        "marked": lambda text: highlight(text, found.words),
        "all_results": urlencode({"q": query}),
    }
    response = render(None, "storefront/suggestions.html", context, using="jinja2")
    response["X-Robots-Tag"] = "noindex"
    return cacheable(response, [*SEARCH_KEYS, *page_keys(shown)], next_price_change(shown))
