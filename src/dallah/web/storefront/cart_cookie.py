"""The two cookies of a cart: its token, and a count that the script shows on cached pages."""

import re

from django.http import HttpRequest, HttpResponse

from dallah.shop.cart.jobs import CART_LIFE


def cart_token(request: HttpRequest) -> str:
    token = request.COOKIES.get("cart", "")
    return token if re.fullmatch(r"[\w-]{32}", token, re.ASCII) else ""


def keep_cart(response: HttpResponse, token: str, count: int) -> HttpResponse:
    response.set_cookie("cart", token, max_age=CART_LIFE, httponly=True, samesite="Lax")
    response.set_cookie("cart_count", str(count), max_age=CART_LIFE, samesite="Lax")
    return response


def forget_cart(response: HttpResponse) -> HttpResponse:
    for name in ("cart", "cart_count"):
        response.delete_cookie(name, samesite="Lax")
    return response
