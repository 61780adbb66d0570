"""The one-page checkout."""

from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from dallah.infra.rate_limit import RateLimited
from dallah.shop.cart.changes import set_quantities
from dallah.shop.cart.contents import cart_contents
from dallah.shop.catalog.quantities import QuantityLimit
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.checkout.buyer import BadDetails
from dallah.shop.checkout.from_cart import checkout_key, order_cart
from dallah.shop.checkout.items import UnknownSku
from dallah.shop.checkout.place_order import OrderRequest, PriceChanged, order_for_key
from dallah.shop.customers.addresses import TooManyAddresses, save_address
from dallah.shop.orders.models import Order
from dallah.shop.refusal import Refusal
from dallah.web.limits import CHECKOUTS, COUPON_TRIES, client_of
from dallah.web.middleware import language_of
from dallah.web.storefront.account.cookie import customer_of
from dallah.web.storefront.cart_cookie import cart_token, forget_cart
from dallah.web.storefront.checkout_form import FIELDS, CheckoutForm
from dallah.web.storefront.forms import same_origin
from dallah.web.storefront.frame import Frame
from dallah.web.storefront.pay import after_checkout, without_cart


@same_origin
@require_http_methods(["GET", "HEAD", "POST"])
def checkout_page(request: HttpRequest) -> HttpResponse:
    frame, token = Frame(request), cart_token(request)
    # The cart before the key: if the cart is gone because a twin of this request has just
    # ordered it, then that order is sure to be found.
    contents = cart_contents(token, frame.store)
    key = request.POST.get("key") or checkout_key(token)
    if key.startswith("cart:") and (order := order_for_key(key)) and _may_open(request, order):
        response = after_checkout(request, order)
        return response if contents.token else forget_cart(response)
    if not contents.quote.lines:
        return without_cart(request)
    form = CheckoutForm(frame, contents)
    if request.method != "POST":
        return form.render()
    try:
        if form.typed["coupon"].strip():
            COUPON_TRIES.hit(client_of(request))
        if "fit" in request.POST:
            allowed = {pk: problem.allowed for pk, problem in contents.problems.items()}
            set_quantities(token, allowed, frame.store)
            return form.reloaded().render()
        if "update" in request.POST:
            return form.render()
        CHECKOUTS.hit(client_of(request))
        return _submit(form)
    except RateLimited as limited:
        form.typed["coupon"] = ""  # or the form itself would say whether the code is good
        notice = _("Too many orders are coming from your network. Try again in a minute.")
        response = form.render(status=429, notice=notice)
        response["Retry-After"] = str(limited.retry_after)
        return response


def _may_open(request: HttpRequest, order: Order) -> bool:
    """A checkout page that was left open still has the key after its session has ended."""
    if order.customer_id is None:
        return True
    customer = customer_of(request)
    return customer is not None and customer.pk == order.customer_id


def _submit(form: CheckoutForm) -> HttpResponse:
    request, contents = form.frame.request, form.contents
    try:
        order = order_cart(
            contents.token,
            OrderRequest(
                key=checkout_key(contents.token),
                lines=[(line.item.sku, line.quantity) for line in contents.quote.lines],
                buyer=form.buyer(),
                choices=form.choices,
                seen_quote=request.POST.get("seen", ""),
                language=language_of(request),
                client=client_of(request),
                customer_id=form.customer.pk if form.customer else None,
            ),
        )
    except BadDetails as refusal:
        return form.render(status=422, errors=refusal.errors)
    except Refusal as refusal:
        form = form.reloaded()
        if refusal.field in FIELDS:
            return form.render(status=422, errors={refusal.field: str(refusal)})
        explained = isinstance(refusal, OutOfStock | QuantityLimit) and form.contents.problems
        changed = isinstance(refusal, PriceChanged | UnknownSku)
        return form.render(status=409, notice="" if explained or changed else str(refusal))
    if form.customer and not order.is_pickup:
        with suppress(TooManyAddresses):
            save_address(form.customer, order)
    return forget_cart(after_checkout(request, order))
