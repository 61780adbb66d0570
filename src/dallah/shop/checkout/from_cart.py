"""Ordering what a cart holds."""

from django.db import transaction
from django.utils.crypto import salted_hmac

from dallah.shop.cart.contents import Contents
from dallah.shop.cart.models import Cart
from dallah.shop.checkout.buyer import Buyer
from dallah.shop.checkout.place_order import OrderRequest, place_order
from dallah.shop.orders.models import Order


def checkout_key(cart_token: str) -> str:
    """A cart makes one order, from however many tabs or clicks, and then it is gone."""
    return "cart:" + salted_hmac("checkout", cart_token, algorithm="sha256").hexdigest()[:32]


def order_cart(
    contents: Contents, buyer: Buyer, *, seen_quote: str, language: str, client: str
) -> Order:
    with transaction.atomic():
        order = place_order(
            OrderRequest(
                key=checkout_key(contents.token),
                lines=[(line.item.sku, line.quantity) for line in contents.quote.lines],
                buyer=buyer,
                language=language,
                client=client,
                seen_quote=seen_quote,
            )
        )
        Cart.objects.filter(token=contents.token).delete()
    return order
