"""A cart's cookies: its token, a count that the script shows on cached pages, and an attempt."""

import re
import secrets

from django.http import HttpRequest, HttpResponse

from dallah.shop.cart.jobs import CART_LIFE
from dallah.web.storefront.account.cookie import COOKIE, customer_of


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


def attempt_of(request: HttpRequest) -> str:
    """What an add has in common with its resend, and with no other add.

    The script puts one in the form. Without it, a cookie that each answer renews will do: a
    browser that never had the answer sends the old one again. Until there is such a cookie, a
    customer's session stands in, and a guest's resend has no cart to double.
    """
    cookies = request.COOKIES
    return request.POST.get("attempt") or cookies.get("cart_attempt") or cookies.get(COOKIE, "")


def next_attempt(response: HttpResponse) -> HttpResponse:
    value = secrets.token_hex(8)
    response.set_cookie("cart_attempt", value, max_age=CART_LIFE, httponly=True, samesite="Lax")
    return response


def forget_cart(response: HttpResponse) -> HttpResponse:
    for name in ("cart", "cart_count", "cart_attempt"):
        response.delete_cookie(name, samesite="Lax")
    return response
