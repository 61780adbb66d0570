"""The cart's page and drawer, and adding to the cart."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from dallah.infra.rate_limit import RateLimited
from dallah.shop.cart.changes import add_to_cart, set_quantities
from dallah.shop.cart.contents import cart_contents
from dallah.shop.cart.drafts import set_coupon
from dallah.shop.cart.queries import find_cart, variant_for_sale
from dallah.shop.cart.summary import apply_coupon, free_shipping_of, saving_of, with_own_coupon
from dallah.shop.catalog.browse import published_products
from dallah.shop.catalog.chosen_addons import InvalidAddons, tidy_requests
from dallah.shop.catalog.line_items import line_key
from dallah.shop.customers.carts import add_to_own_cart
from dallah.shop.paths import local
from dallah.shop.pricing.coupons import CouponRefused
from dallah.shop.refusal import BadInput, Conflict, Refusal
from dallah.shop.text import printable
from dallah.web.addon_fields import read_addon_fields
from dallah.web.rate_limits import CART_CHANGES, COUPON_TRIES, client_of
from dallah.web.storefront import pixels
from dallah.web.storefront.cookies import (
    SHARED_CART_COOKIE,
    attempt_of,
    cart_token,
    customer_of,
    device_cart_token,
    forget_cart,
    keep_cart,
    keep_token,
    next_attempt,
    show_count,
)
from dallah.web.storefront.forms import same_origin, see_other, whole_number
from dallah.web.storefront.offer_notes import notes_for_cart
from dallah.web.storefront.page_renderer import PageRenderer
from dallah.web.storefront.product import RefusedAddition, render_product
from dallah.web.storefront.recent_orders import notice_about, unfinished_order


@same_origin
@require_http_methods(["GET", "HEAD", "POST"])
def cart_page(request: HttpRequest) -> HttpResponse:
    """Show or change the cart. With the field `drawer`, the answer is the drawer's contents."""
    renderer, token = PageRenderer(request), cart_token(request)
    if request.method == "POST":
        CART_CHANGES.hit(client_of(request))
        # The field `variant` holds the line's key, which is its variant's id unless it has add-ons.
        key, quantity = (whole_number(request.POST.get(n)) for n in ("variant", "quantity"))
        if key is not None and quantity is not None:
            # On an old page, "one more" could lower the quantity. "Remove" always means the same.
            seen = whole_number(request.POST.get("seen")) if quantity else None
            client = client_of(request)
            set_quantities(token, {key: quantity}, renderer.store, seen=seen, client=client)
        elif "coupon" in request.POST and (error := _change_coupon(renderer, token)):
            return _render_cart(renderer, token, refused_coupon=error)
        if "drawer" not in request.POST:
            return see_other(local("/cart"))
    return _render_cart(renderer, token)


@require_safe
def count(request: HttpRequest) -> HttpResponse:
    """Renew the count's cookie for an account's cart, which another device may have changed."""
    customer = customer_of(request)
    cart = find_cart(customer.cart_token if customer else device_cart_token(request))
    response = show_count(HttpResponse(status=204), cart.count if cart else 0)
    if customer is None:
        response.delete_cookie(SHARED_CART_COOKIE, samesite="Lax")
    return response


def _change_coupon(renderer: PageRenderer, token: str) -> str:
    """Put the typed coupon on the cart, or take it off if none is typed. Return why not."""
    if code := printable(renderer.request.POST["coupon"]).strip():
        try:
            COUPON_TRIES.hit(client_of(renderer.request))
            code = apply_coupon(cart_contents(token, renderer.store), code, renderer.store).coupon
        except CouponRefused as refusal:
            return str(refusal)
        except RateLimited:
            return _("Too many attempts. Wait a little, then try again.")
    set_coupon(token, code)
    return ""


def _render_cart(
    renderer: PageRenderer,
    token: str,
    *,
    refused_coupon: str = "",
    added: tuple[int, int] = (0, 0),
) -> HttpResponse:
    """`added` has the key of a line and the quantity that was just added to it."""
    request, store = renderer.request, renderer.store
    rates = renderer.around.checkout_config.rates
    contents, lapsed_coupon = with_own_coupon(cart_contents(token, store, rates), store)
    if contents.withdrawn:  # the page says so, once
        withdrawn = dict.fromkeys(contents.withdrawn, 0)
        set_quantities(token, withdrawn, store, client=client_of(request))
    line = next((each for each in contents.quote.lines if each.key == added[0]), None)
    response = renderer.render(
        "cart_drawer.html" if "drawer" in request.POST else "cart.html",
        status=422 if refused_coupon else 200,
        contents=contents,
        pictures=contents.pictures,
        offer_notes=notes_for_cart(contents.quote),
        saving=saving_of(contents.quote),
        free_shipping=free_shipping_of(contents),
        typed_coupon=printable(request.POST.get("coupon", ""))[:60],
        coupon_error=refused_coupon or lapsed_coupon,
        was_emptied="emptied" in request.GET,
        order_notice=notice_about(unfinished_order(request)),
        added=line and pixels.addition(line, added[1], store.currency),
    )
    if contents.token:
        is_guests = token == device_cart_token(request)
        return keep_cart(response, token if is_guests else "", contents.count)
    return forget_cart(response) if token or "cart_count" in request.COOKIES else response


@same_origin
@require_http_methods(["GET", "POST"])
def add(request: HttpRequest) -> HttpResponse:
    if request.method == "GET":  # a refused attempt's address, opened again
        return see_other(local("/cart"))
    CART_CHANGES.hit(client_of(request))
    renderer, product_id = PageRenderer(request), whole_number(request.POST.get("product")) or 0
    choices = [request.POST[name] for n in range(3) if (name := f"option{n}") in request.POST]
    typed, attempt = request.POST.get("quantity", "1"), attempt_of(request)
    variant, addons = variant_for_sale(product_id, choices), read_addon_fields(request.POST)
    try:
        if variant is None:
            raise BadInput(_("This combination is not available. Choose another."))
        if not (quantity := whole_number(typed)):
            raise BadInput(_("Enter a quantity of 1 or more."))
        if customer := customer_of(request):
            cart = add_to_own_cart(
                customer, variant, quantity, renderer.store, attempt, addons=addons
            )
        else:
            token, client = cart_token(request), client_of(request)
            cart = add_to_cart(
                token, variant, quantity, renderer.store, attempt, addons=addons, client=client
            )
    except Refusal as refusal:
        product = published_products().filter(pk=product_id).first()
        if product is None:
            raise Http404 from None
        status = 409 if isinstance(refusal, Conflict) else 422
        at_fault = refusal.addon if isinstance(refusal, InvalidAddons) else ""
        refused = RefusedAddition(str(refusal), status, choices, typed[:16], addons, at_fault)
        return render_product(renderer, product, refused)
    if "drawer" in request.POST:
        key = line_key(variant.pk, tidy_requests(addons))
        response = _render_cart(renderer, cart.token, added=(key, quantity))
    else:
        response = show_count(see_other(local("/cart")), cart.count)
    return next_attempt(response if customer else keep_token(response, cart.token))
