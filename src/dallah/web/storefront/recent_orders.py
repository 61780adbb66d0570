"""Remembers in cookies which orders this browser has placed, and which of them is unpaid.

`orders` holds their secrets, so scripts cannot read it. `unpaid_order` holds only a number, which
tells the script on a cached page that there is something to ask the server about.
"""

from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from dallah.shop.orders.buyer_messages import has_expired
from dallah.shop.orders.models import Order, Status
from dallah.shop.orders.queries import find_order
from dallah.shop.payments.start import payment_in_doubt
from dallah.web.storefront.cookies import customer_of

ORDERS_COOKIE = "orders"
UNPAID_COOKIE = "unpaid_order"
MOST_REMEMBERED = 5
REMEMBERED_FOR = timedelta(days=90)


def order_with_secret(order_id: UUID, secret: str) -> Order | None:
    order = find_order(order_id)
    return order if order and has_secret(order, secret) else None


def has_secret(order: Order, secret: str) -> bool:
    return constant_time_compare(order.secret, secret)


def order_in_cookie(value: str) -> Order | None:
    order_id, _dot, secret = value.partition(".")
    with suppress(ValueError):
        return order_with_secret(UUID(order_id), secret)
    return None


def if_own(order: Order | None, request: HttpRequest) -> Order | None:
    """Withhold an account's order from a browser whose session has ended."""
    if order is None or order.customer_id is None:
        return order
    customer = customer_of(request)
    return order if customer and customer.pk == order.customer_id else None


def recent_orders(request: HttpRequest) -> list[Order]:
    """Return this browser's orders, newest first."""
    found = (if_own(order_in_cookie(each), request) for each in _entries(request))
    return [order for order in found if order]


def remember_order(request: HttpRequest, response: HttpResponse, order: Order) -> HttpResponse:
    entries = dict.fromkeys([f"{order.id}.{order.secret}", *_entries(request)])
    value = "|".join(list(entries)[:MOST_REMEMBERED])
    response.set_cookie(ORDERS_COOKIE, value, max_age=REMEMBERED_FOR, httponly=True, samesite="Lax")
    if order.status == Status.AWAITING_PAYMENT:
        mark_unpaid(response, order)
    return response


def forget_orders(response: HttpResponse) -> HttpResponse:
    response.delete_cookie(ORDERS_COOKIE, samesite="Lax")
    return mark_unpaid(response, None)


def mark_unpaid(response: HttpResponse, order: Order | None) -> HttpResponse:
    if order:
        number = str(order.number)
        response.set_cookie(UNPAID_COOKIE, number, max_age=REMEMBERED_FOR, samesite="Lax")
    else:
        response.delete_cookie(UNPAID_COOKIE, samesite="Lax")
    return response


def mark_as_seen(request: HttpRequest, response: HttpResponse, order: Order) -> HttpResponse:
    """Stop pointing to an order once its buyer has seen that it no longer waits for payment."""
    if _is_marked(request, order) and order.status != Status.AWAITING_PAYMENT:
        mark_unpaid(response, _first_waiting(recent_orders(request)))
    return response


def unfinished_order(request: HttpRequest) -> Order | None:
    """Return the order that waits for payment, or that has expired without its buyer seeing so."""
    if UNPAID_COOKIE not in request.COOKIES:
        return None
    orders = recent_orders(request)
    expired = (order for order in orders if _is_marked(request, order) and has_expired(order))
    return _first_waiting(orders) or next(expired, None)


def notice_about(order: Order | None) -> str:
    if order is None:
        return ""
    if order.status == Status.CANCELLED:
        text = _("Your order %(number)s was not paid in time. Order it again")
    elif payment_in_doubt(order):
        text = _("The payment for your order %(number)s is being checked. See the order")
    else:
        text = _("Your order %(number)s is waiting for payment. Finish it")
    return text % {"number": order.number}


def _entries(request: HttpRequest) -> list[str]:
    entries = request.COOKIES.get(ORDERS_COOKIE, "").split("|")[:MOST_REMEMBERED]
    return [each for each in entries if each.isascii() and 0 < len(each) < 80]


def _is_marked(request: HttpRequest, order: Order) -> bool:
    return request.COOKIES.get(UNPAID_COOKIE) == str(order.number)


def _first_waiting(orders: list[Order]) -> Order | None:
    return next((order for order in orders if order.status == Status.AWAITING_PAYMENT), None)
