"""Does before the port opens what the first shoppers of a web process would otherwise wait for.

A restart at the peak meets a full load at once, and then the first page of each kind takes fifty
times as long as the second.
"""

import io
import logging
import time
from urllib.parse import unquote

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.db import connections
from django.urls import resolve
from django.utils import translation

from dallah.infra.database.time_limits import REQUEST, limited
from dallah.infra.pagecache.fragment_cache import FRAGMENT_CACHE, FragmentCache
from dallah.shop.catalog.browse import published_products
from dallah.shop.catalog.categories import Tree
from dallah.shop.paths import local
from dallah.shop.search.warming import warm_search

log = logging.getLogger(__name__)

CATEGORIES_SECONDS = 0.3


def render_first_pages(fragments: FragmentCache) -> None:
    """Run the busiest views in this web process, for what they leave in the fragment cache.

    The pages are thrown away, since the host that shoppers will ask for is not always known.
    """
    try:
        with limited(REQUEST):
            warm_search()
            slugs = published_products().order_by("-pk").values_list("slug", flat=True)[:1]
            paths = ["/", "/products", "/cart", *(f"/products/{slug}" for slug in slugs)]
            for language, _name in settings.LANGUAGES:
                with translation.override(language):
                    for path in paths:
                        _render(local(path), fragments)
            _render_categories(fragments)
    except Exception:  # the shop must still start, not least so that its owner can mend the cause
        log.warning("Could not prepare the first pages.", exc_info=True)
    finally:
        connections.close_all()  # this thread serves no request


def _render_categories(fragments: FragmentCache) -> None:
    """Load each category's first page of cards, for as long as the port may stay closed."""
    deadline = time.monotonic() + CATEGORIES_SECONDS
    with translation.override(settings.LANGUAGE_CODE):
        for category in Tree().walk():
            if time.monotonic() > deadline:
                return
            _render(unquote(category.path), fragments)


def _render(path: str, fragments: FragmentCache) -> None:
    environ = {"REQUEST_METHOD": "GET", "HTTP_HOST": "localhost", "wsgi.input": io.BytesIO()}
    environ |= {"PATH_INFO": path.encode().decode("latin-1"), "wsgi.url_scheme": "http"}
    view, arguments, named = resolve(path)
    view(WSGIRequest(environ | {FRAGMENT_CACHE: fragments}), *arguments, **named)
