"""Adds items to a cart and changes their quantities.

Changes use optimistic concurrency: a write succeeds only if the cart is still as it was read, and
is otherwise retried.

A cart is pruned 30 days after `updated_at`. Creating a cart, and moving that date to a later day,
both count against the client's rate limit. That bounds how many carts one IP address keeps in the
database, without storing the address.
"""

import secrets
from collections.abc import Mapping, Sequence
from hashlib import blake2b

from django.utils import timezone

from dallah.infra.database.rows import new_row
from dallah.infra.rate_limit import RateLimit, RateLimited
from dallah.shop.cart.models import Cart, CartLine
from dallah.shop.cart.queries import find_cart, save_unless_changed
from dallah.shop.catalog.chosen_addons import AddonRequest, choose_addons
from dallah.shop.catalog.line_items import LineItem
from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.offer import offer_for
from dallah.shop.catalog.quantity_limits import (
    check_line_count,
    check_line_quantity,
    check_text_length,
)
from dallah.shop.catalog.stock import OutOfStock
from dallah.shop.refusal import Refusal
from dallah.shop.store.models import Store

ATTEMPTS_KEPT = 10
CARTS_BY_ADDRESS = RateLimit("carts", 300, seconds=4 * 3600, network_count=3000)


def new_cart() -> Cart:
    return new_row(Cart, token=secrets.token_urlsafe(24), attempts="")


def add_to_cart(
    token: str,
    variant: Variant,
    quantity: int,
    store: Store,
    attempt: str = "",
    *,
    addons: Sequence[AddonRequest] = (),
    client: str = "",
) -> Cart:
    """Add an item. An unknown token gets a new cart and token, so no client chooses its own.

    `attempt` is an idempotency key: the same addition with the same key counts once. An account has
    only one cart, so its changes need no `client`.
    """
    item = LineItem(variant, quantity, choose_addons(variant.product.addons, addons))
    mark = blake2b(ascii((attempt, item.key, quantity)).encode(), digest_size=8).hexdigest()
    marks = [mark] if attempt else []
    while True:
        cart = find_cart(token) or new_cart()
        if mark in (made := cart.attempts.split()):
            return cart
        lines = _with_more(cart.read_lines(), item, store)
        cart.names[str(variant.pk)] = [variant.full_label_in(language) for language in ("ar", "en")]
        _renew(cart, client)
        if save_unless_changed(cart, lines, " ".join([*made, *marks][-ATTEMPTS_KEPT:])):
            return cart


def top_up_cart(
    token: str, items: Sequence[LineItem], store: Store, *, client: str = ""
) -> tuple[Cart, dict[int, Refusal]]:
    """Raise the cart to each item's quantity, or as near as it can go, so a repeat adds nothing.

    Also returns why each item that fell short did so, by its key.
    """
    while True:
        cart = find_cart(token) or new_cart()
        lines, refusals = cart.read_lines(), {}
        for item in items:
            held = sum(line.quantity for line in lines if line.key == item.key)
            for more in range(item.quantity - held, 0, -1):
                try:
                    lines = _with_more(lines, LineItem(item.variant, more, item.addons), store)
                    break
                except Refusal as refusal:
                    refusals[item.key] = refusal
        if not lines:
            return cart, refusals
        _renew(cart, client)
        if save_unless_changed(cart, lines, cart.attempts):
            return cart, refusals


def set_quantities(
    token: str,
    by_key: Mapping[int, int],
    store: Store,
    *,
    seen: int | None = None,
    client: str = "",
) -> None:
    """Set quantities by line key; 0 removes a line. The cart page explains any shortage.

    With `seen`, a line that no longer has that quantity is left as it is.
    """
    wanted = {key: min(quantity, store.max_quantity) for key, quantity in by_key.items()}
    while cart := find_cart(token):
        lines = [
            line._replace(quantity=wanted.get(line.key, line.quantity))
            if seen in (None, line.quantity)
            else line
            for line in cart.read_lines()
        ]
        _renew(cart, client)
        if save_unless_changed(cart, [line for line in lines if line.quantity], cart.attempts):
            return


def hold_coupon(token: str, code: str, *, client: str = "") -> Cart:
    """Put a checked code on the cart, which is made if the shopper has none yet."""
    if cart := find_cart(token):
        _renew(cart, client)
        if Cart.objects.filter(pk=token).update(coupon=code, updated_at=cart.updated_at):
            return cart
    cart = new_cart()
    cart.coupon = code
    _renew(cart, client)
    cart.save(force_insert=True)
    return cart


def _renew(cart: Cart, client: str) -> None:
    """Update the cart's date. Over the rate limit, refuse a new cart and keep an old one's date."""
    now, is_new = timezone.now(), cart._state.adding
    try:
        if client and (is_new or cart.updated_at.date() < now.date()):
            CARTS_BY_ADDRESS.hit(client)
    except RateLimited:
        if is_new:
            raise
    else:
        cart.updated_at = now


def _with_more(lines: list[CartLine], item: LineItem, store: Store) -> list[CartLine]:
    variant, by_key = item.variant, {line.key: line for line in lines}
    quantity = item.quantity + (by_key[item.key].quantity if item.key in by_key else 0)
    price = offer_for(variant, timezone.now()).price
    by_key[item.key] = CartLine(variant.pk, quantity, price, item.addons)
    lines = list(by_key.values())
    check_line_count(len(lines))
    units = sum(line.quantity for line in lines if line.variant_id == variant.pk)
    if variant.quantity is not None and units > variant.quantity:
        raise OutOfStock(variant, variant.quantity)
    check_line_quantity(variant, units, store)
    check_text_length(each for line in lines for each in line.addons)
    return lines
