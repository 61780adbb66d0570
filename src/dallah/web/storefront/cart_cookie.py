"""The two cookies of a cart: its token, and a count that the script shows on cached pages."""

import re

from django.http import HttpRequest, HttpResponse

from dallah.shop.cart.jobs import CART_LIFE
from dallah.web.storefront.account.cookie import customer_of


def cart_token(request: HttpRequest) -> str:
    """A customer's cart is the account's, whatever this device last saw."""
    customer = customer_of(request)
    return customer.cart_token if customer else device_cart_token(request)


def device_cart_token(request: HttpRequest) -> str:
    token = request.COOKIES.get("cart", "")
    return token if re.fullmatch(r"[\w-]{32}", token, re.ASCII) else ""


def keep_cart(response: HttpResponse, token: str, count: int) -> HttpResponse:
    """Give no token for an account's cart: the cookie would outlive the session."""
    if token:
        response.set_cookie("cart", token, max_age=CART_LIFE, httponly=True, samesite="Lax")
    response.set_cookie("cart_count", str(count), max_age=CART_LIFE, samesite="Lax")
    return response


def forget_cart(response: HttpResponse) -> HttpResponse:
    for name in ("cart", "cart_count"):
        response.delete_cookie(name, samesite="Lax")
    return response
