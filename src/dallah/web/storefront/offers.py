"""The offers page, each offer's own page, and the link that applies a coupon."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from dallah.infra.rate_limit import RateLimited
from dallah.shop.cart.changes import hold_coupon
from dallah.shop.cart.contents import cart_contents
from dallah.shop.cart.summary import with_own_coupon
from dallah.shop.catalog.browse import reduced_product_ids
from dallah.shop.catalog.models import Product
from dallah.shop.catalog.summaries import ProductSummary
from dallah.shop.catalog.surrogate_keys import IN_STOCK, LISTINGS
from dallah.shop.customers.carts import hold_own_coupon
from dallah.shop.paths import local
from dallah.shop.pricing.coupons import CouponRefused, find_valid_coupon
from dallah.shop.pricing.models import Coupon, Promotion
from dallah.shop.pricing.targets import Selection, selections_of
from dallah.shop.pricing.wording import coupon_limits, describe_coupon, describe_offer
from dallah.shop.text import printable
from dallah.web.listing_cache import summaries_of
from dallah.web.rate_limits import COUPON_TRIES, client_of
from dallah.web.storefront.cookies import cart_token, customer_of, keep_cart
from dallah.web.storefront.forms import see_other, whole_number
from dallah.web.storefront.offer_notes import side_labels
from dallah.web.storefront.page_renderer import PageRenderer

PAGE_SIZE = 24
SAMPLE_SIZE = 2
LAST_PAGE = 10_000


class Shelf(NamedTuple):
    """One page of some products, the newest first."""

    label: str
    products: list[ProductSummary]
    has_more: bool


class ShownOffer(NamedTuple):
    promotion: Promotion
    terms: list[str]
    shelves: list[Shelf]

    @property
    def can_be_taken(self) -> bool:
        """It holds only on the first page, where no shelf has run out."""
        return all(shelf.products for shelf in self.shelves)


@require_safe
def offers_page(request: HttpRequest) -> HttpResponse:
    """List the running offers, and then the products whose price is struck through."""
    renderer, number = PageRenderer(request), _page_number(request)
    promotions = renderer.around.promotions[::-1] if number == 1 else []
    offers = [_show(renderer, each, 1, SAMPLE_SIZE) for each in promotions]
    offers = [each for each in offers if each.can_be_taken]
    reduced = _shelf_of_ids(request, _("Reduced prices"), reduced_product_ids(), number, PAGE_SIZE)
    return _render(renderer, "offers.html", offers, [reduced], number)


@require_safe
def offer_page(request: HttpRequest, offer_id: int) -> HttpResponse:
    renderer, number = PageRenderer(request), _page_number(request)
    promotion = next((each for each in renderer.around.promotions if each.pk == offer_id), None)
    offer = _show(renderer, promotion, number, PAGE_SIZE) if promotion else None
    if offer is None or (number == 1 and not offer.can_be_taken):
        return see_other(local("/offers"))  # an advertisement may outlive its offer, or its gift
    return _render(renderer, "offer.html", [offer], offer.shelves, number)


@require_safe
def coupon_link(request: HttpRequest, code: str) -> HttpResponse:
    """Put the coupon on the shopper's cart, even an empty one, and say what it gives."""
    renderer, onward = PageRenderer(request), request.GET.get("next", "")
    if not (onward.startswith("/") and url_has_allowed_host_and_scheme(onward, None)):
        onward = local("/products")
    store, customer, client = renderer.store, customer_of(request), client_of(request)

    def refuse(reason: str, status: int) -> HttpResponse:
        return renderer.render("coupon.html", status=status, refusal=reason, onward=onward)

    try:
        COUPON_TRIES.hit(client)
        coupon = find_valid_coupon(printable(code).strip("/")[:60], renderer.now)
        if customer:
            cart = hold_own_coupon(customer, coupon.code)
        else:
            cart = hold_coupon(cart_token(request), coupon.code, client=client)
    except CouponRefused as refusal:
        return refuse(str(refusal), 404)
    except RateLimited:
        return refuse(_("Too many attempts. Wait a little, then try again."), 429)
    contents, not_yet = with_own_coupon(cart_contents(cart.token, store), store)
    response = renderer.render(
        "coupon.html",
        refusal="",
        onward=onward,
        coupon=coupon,
        terms=[describe_coupon(coupon, store.currency), *coupon_limits(coupon)],
        has_items=bool(contents.quote.lines),
        not_yet=not_yet,
        shelf=_covered_by(renderer, coupon) if coupon.is_limited else None,
    )
    return keep_cart(response, "" if customer else cart.token, contents.count)


def _covered_by(renderer: PageRenderer, coupon: Coupon) -> Shelf:
    products = Selection(coupon).published(renderer.tree)
    shelf = _shelf(renderer, _("It applies to"), products, 1, PAGE_SIZE)
    shown = [each for each in shelf.products if not (coupon.skips_reduced and each.lead.was)]
    return shelf._replace(products=shown)


def _page_number(request: HttpRequest) -> int:
    number = whole_number(request.GET.get("page") or "1")
    if not number or number > LAST_PAGE:
        raise Http404
    return number


def _show(renderer: PageRenderer, promotion: Promotion, number: int, size: int) -> ShownOffer:
    sides = zip(side_labels(promotion), selections_of(promotion), strict=True)
    shelves = [
        _shelf(renderer, label, each.available(renderer.tree), number, size)
        for label, each in sides
    ]
    return ShownOffer(promotion, describe_offer(promotion, renderer.store.currency), shelves)


def _shelf(
    renderer: PageRenderer, label: str, products: QuerySet[Product], number: int, size: int
) -> Shelf:
    ids = products.order_by("-pk").values_list("pk", flat=True)
    return _shelf_of_ids(renderer.request, label, ids, number, size)


def _shelf_of_ids(
    request: HttpRequest, label: str, all_ids: QuerySet[Any, int], number: int, size: int
) -> Shelf:
    start = (number - 1) * size
    ids = list(all_ids[start : start + size + 1])
    return Shelf(label, summaries_of(request, ids[:size]), len(ids) > size)


def _render(
    renderer: PageRenderer,
    template: str,
    offers: Sequence[ShownOffer],
    paged: Sequence[Shelf],
    number: int,
) -> HttpResponse:
    if number > 1 and not any(shelf.products for shelf in paged):
        raise Http404
    has_next = any(shelf.has_more for shelf in paged)
    response = renderer.render(
        template, offers=offers, shelves=paged, number=number, has_next=has_next
    )
    shelves = [*paged, *(shelf for offer in offers for shelf in offer.shelves)]
    shown = [product for shelf in shelves for product in shelf.products]
    return renderer.public(response, shown, [LISTINGS, IN_STOCK])
