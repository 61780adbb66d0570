"""The one-page checkout."""

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from dallah.infra.rate_limit import RateLimited
from dallah.shop.cart.changes import set_quantities
from dallah.shop.cart.contents import Contents, cart_contents
from dallah.shop.catalog.quantities import QuantityLimit
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.checkout.buyer import BadDetails, Buyer, checked
from dallah.shop.checkout.from_cart import checkout_key, order_cart
from dallah.shop.checkout.place_order import PriceChanged, UnknownSku, fingerprint, order_for_key
from dallah.shop.paths import local
from dallah.shop.refusal import Refusal
from dallah.shop.store.models import Store
from dallah.shop.text import one_line, printable
from dallah.web.limits import CHECKOUTS, client_of
from dallah.web.middleware import language_of
from dallah.web.storefront.cart import line_pictures
from dallah.web.storefront.cart_cookie import cart_token, forget_cart
from dallah.web.storefront.forms import same_origin, see_other
from dallah.web.storefront.frame import Frame

OTHER_CITY = "other"
_FIELDS = (
    "name",
    "phone",
    "email",
    "city",
    "other_city",
    "district",
    "line1",
    "short_address",
    "note",
)


@same_origin
@require_http_methods(["GET", "HEAD", "POST"])
def checkout_page(request: HttpRequest) -> HttpResponse:
    frame, token = Frame(request), cart_token(request)
    # The cart before the key: if the cart is gone because a twin of this request has just
    # ordered it, then that order is sure to be found.
    contents = cart_contents(token, frame.store)
    key = request.POST.get("key") or checkout_key(token)
    if key.startswith("cart:") and (order := order_for_key(key)):
        response = see_other(order.path)
        return response if contents.token else forget_cart(response)
    if not contents.quote.lines:
        return see_other(local("/cart"))
    if request.method != "POST":
        return _form(frame, contents)
    if "fit" in request.POST:
        allowed = {pk: problem.allowed for pk, problem in contents.problems.items()}
        set_quantities(token, allowed, frame.store)
        return _form(frame, cart_contents(token, frame.store))
    return _submit(frame, contents)


def _submit(frame: Frame, contents: Contents) -> HttpResponse:
    request = frame.request
    try:
        CHECKOUTS.hit(client_of(request))
        order = order_cart(
            contents,
            _buyer(_typed(request), frame.store),
            seen_quote=request.POST.get("seen", ""),
            language=language_of(request),
            client=client_of(request),
        )
    except BadDetails as refusal:
        return _form(frame, contents, status=422, errors=refusal.errors)
    except RateLimited as limited:
        notice = _("Too many orders are coming from your network. Try again in a minute.")
        response = _form(frame, contents, status=429, notice=notice)
        response["Retry-After"] = str(limited.retry_after)
        return response
    except Refusal as refusal:
        contents = cart_contents(contents.token, frame.store)
        explained = isinstance(refusal, OutOfStock | QuantityLimit) and contents.problems
        changed = isinstance(refusal, PriceChanged | UnknownSku)
        notice = "" if explained or changed else str(refusal)
        return _form(frame, contents, status=409, notice=notice)
    return forget_cart(see_other(order.path))


def _typed(request: HttpRequest) -> dict[str, str]:
    return {name: printable(request.POST.get(name, ""))[:1000] for name in _FIELDS}


def _buyer(typed: dict[str, str], store: Store) -> Buyer:
    other_city = typed.pop("other_city")
    if typed["city"] in ("", OTHER_CITY):
        typed["city"] = other_city
    # Couriers need the district. Only the API may leave it out, for systems that have none.
    errors = {} if one_line(typed["district"]) else {"district": _("Enter your district.")}
    try:
        buyer = checked(Buyer(country_code=store.country_code, **typed), store.country)
    except BadDetails as refusal:
        raise BadDetails(refusal.errors | errors) from None
    if errors:
        raise BadDetails(errors)
    return buyer


def _form(
    frame: Frame,
    contents: Contents,
    *,
    status: int = 200,
    errors: dict[str, str] | None = None,
    notice: str = "",
) -> HttpResponse:
    if not contents.quote.lines:
        return see_other(local("/cart"))
    seen = fingerprint(contents.quote)
    return frame.render(
        "checkout.html",
        status=status,
        contents=contents,
        pictures=line_pictures(contents),
        key=checkout_key(contents.token),
        seen=seen,
        # Whatever the refusal, a form that comes back with another total must say so.
        changed=frame.request.method == "POST" and frame.request.POST.get("seen") != seen,
        typed=_typed(frame.request),
        errors=errors or {},
        first_error=next((name for name in _FIELDS if name in (errors or ())), None),
        notice=notice,
        other_city=OTHER_CITY,
    )
