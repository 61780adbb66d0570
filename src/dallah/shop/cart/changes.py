"""Putting things in a cart, and taking them out."""

import secrets
from collections.abc import Mapping
from hashlib import blake2b

from django.db import transaction
from django.utils import timezone

from dallah.shop.cart.models import Cart
from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.offer import offer_for
from dallah.shop.catalog.quantities import check_line_count, check_line_quantity
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.store.models import Store

ATTEMPTS_KEPT = 10


def new_cart() -> Cart:
    return Cart(token=secrets.token_urlsafe(24), attempts="")


def add_to_cart(
    token: str, variant: Variant, quantity: int, store: Store, attempt: str = ""
) -> Cart:
    """An unknown token gets a new cart with a new token: a client never chooses its own.

    The same add under the same `attempt` counts once.
    """
    with transaction.atomic():
        cart = Cart.objects.select_for_update().filter(token=token).first()
        cart = cart or new_cart()
        if attempt:
            mark = blake2b(
                ascii((attempt, variant.pk, quantity)).encode(), digest_size=8
            ).hexdigest()
            if mark in (made := cart.attempts.split()):
                return cart
            cart.attempts = " ".join([*made, mark][-ATTEMPTS_KEPT:])
        line = next((line for line in cart.lines if line[0] == variant.pk), None)
        if line is None:
            cart.lines.append(line := [variant.pk, 0, 0])
        line[1:] = line[1] + quantity, offer_for(variant, timezone.now()).price
        check_line_count(len(cart.lines))
        if variant.quantity is not None and line[1] > variant.quantity:
            raise OutOfStock(variant, variant.quantity)
        check_line_quantity(variant, line[1], store)
        _save(cart)
    return cart


def set_quantities(token: str, by_variant: Mapping[int, int], store: Store) -> None:
    """0 removes a line. A quantity above the stock is kept, for the cart's page to explain."""
    with transaction.atomic():
        cart = Cart.objects.select_for_update().filter(token=token).first()
        if cart:
            for line in cart.lines:
                if line[0] in by_variant:
                    line[1] = min(by_variant[line[0]], store.max_quantity)
            cart.lines = [line for line in cart.lines if line[1]]
            _save(cart)


def _save(cart: Cart) -> None:
    cart.updated_at = timezone.now()
    cart.save(force_insert=cart._state.adding)
