"""Ordering what a cart holds."""

from django.db import transaction
from django.utils.crypto import salted_hmac

from dallah.shop.cart.models import Cart
from dallah.shop.checkout.place_order import OrderRequest, place_order
from dallah.shop.orders.models import Order


def checkout_key(cart_token: str) -> str:
    """A cart makes one order, from however many tabs or clicks, and then it is gone."""
    return "cart:" + salted_hmac("checkout", cart_token, algorithm="sha256").hexdigest()[:32]


def order_cart(token: str, request: OrderRequest) -> Order:
    with transaction.atomic():
        order = place_order(request)
        Cart.objects.filter(token=token).delete()
    return order
