"""The storefront's cookies for the cart, the signed-in customer and the visit's source.

The cart has three: its token, the item count that a script shows on cached pages, and an
idempotency key for adding to it.
"""

import re
import secrets
from urllib.parse import parse_qsl

from django.http import HttpRequest, HttpResponse

from dallah.shop.cart.jobs import CART_LIFE
from dallah.shop.customers.models import Customer
from dallah.shop.customers.sessions import customer_in_session

COOKIE = "customer"
# Tells the script that other devices share the cart, so that it must ask for the count.
SHARED_CART_COOKIE = "cart_shared"


def customer_of(request: HttpRequest) -> Customer | None:
    """Return the signed-in customer, with no query for a guest. Never call it on a cached page."""
    token = request.COOKIES.get(COOKIE)
    return customer_in_session(token) if token else None


def source_of_visit(request: HttpRequest) -> dict[str, str]:
    """Return where the shopper came from, as `source.js` noted it."""
    return dict(parse_qsl(request.COOKIES.get("order_source", "")))


def cart_token(request: HttpRequest) -> str:
    """Return the account's cart token for a signed-in customer, and else this device's."""
    customer = customer_of(request)
    return customer.cart_token if customer else device_cart_token(request)


def device_cart_token(request: HttpRequest) -> str:
    token = request.COOKIES.get("cart", "")
    return token if re.fullmatch(r"[\w-]{32}", token, re.ASCII) else ""


def keep_cart(response: HttpResponse, token: str, count: int) -> HttpResponse:
    """Set the cart's cookies. Pass no token for an account's cart: it would outlive the session."""
    return show_count(keep_token(response, token) if token else response, count)


def keep_token(response: HttpResponse, token: str) -> HttpResponse:
    return _set_cart_cookie(response, "cart", token, httponly=True)


def show_count(response: HttpResponse, count: int) -> HttpResponse:
    return _set_cart_cookie(response, "cart_count", str(count), httponly=False)


def attempt_of(request: HttpRequest) -> str:
    """Return the idempotency key of an add-to-cart request.

    The page's script puts one in the form. Without the script, a cookie that each response renews
    serves: a browser that never got the response sends the old one again. Until that cookie exists,
    a customer's session cookie is used, and a guest has no cart yet to add to twice.
    """
    cookies = request.COOKIES
    return request.POST.get("attempt") or cookies.get("cart_attempt") or cookies.get(COOKIE, "")


def next_attempt(response: HttpResponse) -> HttpResponse:
    return _set_cart_cookie(response, "cart_attempt", secrets.token_hex(8), httponly=True)


def forget_cart(response: HttpResponse) -> HttpResponse:
    for name in ("cart", "cart_count", "cart_attempt"):
        response.delete_cookie(name, samesite="Lax")
    return response


def _set_cart_cookie(
    response: HttpResponse, name: str, value: str, *, httponly: bool
) -> HttpResponse:
    """Given `max_age`, Django would also format an `Expires`, which browsers then ignore."""
    response.set_cookie(name, value, httponly=httponly, samesite="Lax")
    response.cookies[name]["max-age"] = int(CART_LIFE.total_seconds())
    return response
