"""Renders storefront templates with the layout's context, and marks pages as cacheable."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.utils import timezone
from django.utils.encoding import escape_uri_path
from django.utils.functional import cached_property  # on 3.11, functools has one lock for all
from django.utils.translation import get_language

from dallah.infra.pagecache.cacheable import cacheable
from dallah.infra.pagecache.middleware import FULL_QUERY
from dallah.infra.settings import settings
from dallah.shop.catalog.browse import ProductDetail, next_price_change, page_keys
from dallah.shop.catalog.categories import Tree
from dallah.shop.catalog.summaries import ProductSummary
from dallah.shop.pixels.models import pixel_ids
from dallah.shop.store.models import Store
from dallah.web.middleware.defaults import CONTENT_SECURITY_POLICY
from dallah.web.rendering.environment import templates
from dallah.web.responses.bare_page import HTML
from dallah.web.storefront import pixels
from dallah.web.storefront.layout_context import LayoutContext, get_layout_context


class PageRenderer:
    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.now = timezone.now()  # decides which scheduled sections the page has

    @cached_property
    def around(self) -> LayoutContext:
        return get_layout_context(self.request)

    @property
    def store(self) -> Store:
        return self.around.store

    @property
    def tree(self) -> Tree:
        return self.around.tree

    @cached_property
    def origin(self) -> str:
        return origin_of(self.request)

    @cached_property
    def pixel_ids(self) -> dict[str, str]:
        return pixel_ids(self.store)

    def render(
        self, template: str, *, status: int = 200, here: str = "", **context: object
    ) -> HttpResponse:
        """Render a template.

        `here` overrides the page's path, given without the language prefix.
        """
        language = get_language()
        if not here:
            path = escape_uri_path(self.request.path_info)
            here = path[3:] if language == "en" else path
        context |= {
            "store": self.store,
            "tree": self.tree,
            "around": self.around,
            "language": language,
            "origin": self.origin,
            "here": here,
            "announcement": self.around.navigation.announcement_at(self.now),
        }
        context["is_posted"] = again = self.request.method == "POST"
        for_script = pixels.for_script(self.pixel_ids, template, context, again=again)
        context["pixels"] = for_script
        page = templates().get_template(f"storefront/{template}").render(context)
        response = HttpResponse(page.encode(), content_type=HTML, status=status)
        if for_script and "ids" in for_script:
            policy = pixels.extend_csp(CONTENT_SECURITY_POLICY, self.pixel_ids)
            response["Content-Security-Policy"] = policy
        elif self.pixel_ids:
            # The next page's pixels would report this address, which may be a secret.
            response["Referrer-Policy"] = "strict-origin"
        return response

    def public(
        self,
        response: HttpResponse,
        shown: Sequence[ProductDetail | ProductSummary],
        keys: Iterable[str],
        until: datetime | None = None,
    ) -> HttpResponse:
        """Cache a page until one of `keys` or of its products changes.

        It also expires at `until`, and when a sale, an offer or an announcement starts or ends.
        """
        logo = [self.store.logo.page_key] if self.store.logo else []
        navigation = self.around.navigation
        changes = [until, next_price_change(shown), navigation.next_change(self.now)]
        changes.append(self.around.next_offer_change)
        keys = [*keys, *logo, *navigation.page_keys, *page_keys(shown)]
        return cacheable(response, keys, min(filter(None, changes), default=None))


def origin_of(request: HttpRequest) -> str:
    return settings().public_url or f"{request.scheme}://{request.get_host()}"


def permanent_redirect(request: HttpRequest, path: str) -> HttpResponse:
    """Redirect permanently, keeping the query string, which carries advertisers' click ids."""
    query = request.META.get(FULL_QUERY, request.META.get("QUERY_STRING", ""))
    return HttpResponsePermanentRedirect(f"{path}?{query}" if query else path)
