"""The one-page checkout."""

from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from dallah.infra.rate_limit import RateLimited
from dallah.shop.cart.changes import set_quantities
from dallah.shop.cart.contents import cart_contents
from dallah.shop.cart.drafts import forget_drafts, save_draft
from dallah.shop.cart.models import Cart
from dallah.shop.cart.queries import find_cart
from dallah.shop.catalog.chosen_addons import InvalidAddons
from dallah.shop.catalog.quantity_limits import QuantityLimit
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.checkout.buyer import BadDetails
from dallah.shop.checkout.place_order import (
    OrderRequest,
    PriceChanged,
    checkout_key,
    order_for_cart_key,
)
from dallah.shop.checkout.queries import load_checkout_config
from dallah.shop.customers.addresses import TooManyAddresses, save_address
from dallah.shop.customers.order_consent import checkout_agreement, place_order_with_consent
from dallah.shop.orders.models import Order
from dallah.shop.paths import local
from dallah.shop.pricing.coupons import CouponRefused
from dallah.shop.refusal import Refusal
from dallah.web.middleware.defaults import language_of
from dallah.web.rate_limits import CART_CHANGES, CHECKOUTS, COUPON_TRIES, client_of
from dallah.web.storefront.account.prefill import forget_guest, remember_guest
from dallah.web.storefront.checkout_form import (
    FIELDS,
    Typed,
    as_draft,
    buyer_of,
    choices_of,
    read_form,
)
from dallah.web.storefront.checkout_page import CheckoutPage
from dallah.web.storefront.cookies import cart_token, customer_of, forget_cart, source_of_visit
from dallah.web.storefront.forms import same_origin, see_other
from dallah.web.storefront.page_renderer import PageRenderer
from dallah.web.storefront.pay import after_checkout, without_cart
from dallah.web.storefront.recent_orders import if_own

WAYS_OUT = {"cart": "/cart", "sign-in": "/account/sign-in?next=checkout"}


@same_origin
@require_http_methods(["GET", "HEAD", "POST"])
def checkout_page(request: HttpRequest) -> HttpResponse:
    token, posted_key = cart_token(request), request.POST.get("key", "")
    key = checkout_key(token)
    is_of_earlier_cart = bool(posted_key) and posted_key != key
    if is_of_earlier_cart and (order := if_own(order_for_cart_key(posted_key), request)):
        response = after_checkout(request, order)
        return response if find_cart(token) else forget_cart(response)
    typed = read_form(request.POST) if request.method == "POST" else None
    if typed and not request.POST.keys().isdisjoint(("keep", "forget")):
        return _change_draft(request, token, typed)
    refusal: Refusal | RateLimited | None = None
    if typed and token:
        try:
            if order := _act(request, token, key, typed):
                return _after_order(request, order, typed)
        except (Refusal, RateLimited) as error:
            refusal = error
    renderer = PageRenderer(request)
    # A refused order is shown with the very settings that refused it.
    config = load_checkout_config() if refusal else renderer.around.checkout_config
    contents = cart_contents(token, config.store, config.rates)
    # The cart is read before the key: if the cart is gone because another tab has just ordered
    # it, then that order is sure to be found.
    is_gone = token and not contents.token
    if is_gone and (order := if_own(order_for_cart_key(key), request)):
        return forget_cart(after_checkout(request, order))
    if not contents.quote.lines:
        was_emptied = "fit" in request.POST and contents.token and not contents.withdrawn
        return see_other(local("/cart?emptied")) if was_emptied else without_cart(request)
    if typed and isinstance(refusal, RateLimited):
        typed["coupon"] = contents.coupon  # or the page itself would say whether a new code is good
    page = CheckoutPage(renderer, config, contents, key, typed)
    return _respond(page, refusal, may_keep=not is_of_earlier_cart)


def _change_draft(request: HttpRequest, token: str, typed: Typed) -> HttpResponse:
    CART_CHANGES.hit(client_of(request))
    if "forget" in request.POST:
        forget_drafts(Cart.objects.filter(pk=token))
        return forget_guest(request, see_other(local("/checkout")))
    # A page that was left open at signing out must not pass its details to the next cart.
    if request.POST.get("key") == checkout_key(token):
        save_draft(token, as_draft(typed))
    return HttpResponse(status=204)


def _respond(
    page: CheckoutPage, refusal: Refusal | RateLimited | None, *, may_keep: bool
) -> HttpResponse:
    posted = page.request.POST
    leaving_for = WAYS_OUT.get(posted.get("go", ""))
    if isinstance(refusal, CouponRefused):
        page.drop_coupon(str(refusal))
    elif "coupon" in page.refusals and "update" not in posted and not leaving_for:
        page.drop_coupon(page.refusals["coupon"])
    if may_keep and (posted or page.chosen_address):
        page.keep()
    if leaving_for:
        return see_other(local(leaving_for))
    return _explain(page, refusal) if refusal else page.render()


def _after_order(request: HttpRequest, order: Order, typed: Typed) -> HttpResponse:
    response = forget_cart(after_checkout(request, order))
    if typed["remember"] and order.customer_id is None:
        remember_guest(response, order)
        return response
    return forget_guest(request, response)


def _act(request: HttpRequest, token: str, key: str, typed: Typed) -> Order | None:
    """Do what the pressed button asks."""
    if typed["coupon"].strip():
        COUPON_TRIES.hit(client_of(request))
    if "fit" in request.POST:
        store = PageRenderer(request).store
        problems = cart_contents(token, store).problems
        allowed = {key: problem.allowed for key, problem in problems.items()}
        set_quantities(token, allowed, store, client=client_of(request))
    elif request.POST.keys().isdisjoint(("update", "go", "address")):
        CHECKOUTS.hit(client_of(request))
        return _submit(request, token, key, typed)
    CART_CHANGES.hit(client_of(request))
    return None


def _submit(request: HttpRequest, token: str, key: str, typed: Typed) -> Order | None:
    customer = customer_of(request)
    wanted = OrderRequest(
        key=key,
        cart=token,
        buyer=buyer_of(typed),
        choices=choices_of(typed),
        seen_quote=request.POST.get("seen", ""),
        language=language_of(request),
        client=client_of(request),
        customer_id=customer.pk if customer else None,
        source=source_of_visit(request),
    )
    try:
        agreement = checkout_agreement(typed["marketing"])
        order = if_own(place_order_with_consent(wanted, agreement), request)
    except Order.DoesNotExist:  # this cart was ordered long ago, and the order is archived
        return None
    if order and customer and order.goes_by_courier:
        with suppress(TooManyAddresses):
            save_address(customer, order)
    return order


def _explain(page: CheckoutPage, refusal: Refusal | RateLimited) -> HttpResponse:
    if isinstance(refusal, RateLimited):
        notice = _("Too many orders are coming from your network. Try again in a minute.")
        response = page.render(status=429, notice=notice)
        response["Retry-After"] = str(refusal.retry_after)
        return response
    if isinstance(refusal, BadDetails):
        return page.render(status=422, errors=refusal.errors)
    if isinstance(refusal, CouponRefused):
        return page.render(status=422)
    if refusal.field == "shipping" and page.offered.quote.rate:  # the city has a rate of its own
        return page.render(status=409, changed=True)
    if refusal.field in FIELDS:
        return page.render(status=422, errors={refusal.field: str(refusal)})
    is_about_a_line = isinstance(refusal, OutOfStock | QuantityLimit | InvalidAddons)
    explained = is_about_a_line and page.contents.problems
    changed = isinstance(refusal, PriceChanged)
    return page.render(status=409, notice="" if explained or changed else str(refusal))
