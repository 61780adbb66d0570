"""The cookie that says which customer this is."""

from django.http import HttpRequest

from dallah.shop.customers.models import Customer
from dallah.shop.customers.sessions import customer_in_session

COOKIE = "customer"


def customer_of(request: HttpRequest) -> Customer | None:
    """A guest costs no query. Never ask on a page that may be cached."""
    token = request.COOKIES.get(COOKIE)
    return customer_in_session(token) if token else None
