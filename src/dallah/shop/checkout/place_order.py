"""Placing an order: once, at the prices that the buyer saw, and never beyond the stock.

The storefront, the API and the back office each parse their input into an `OrderRequest`, and call
`place_order`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from django.db import connection
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from dallah.infra.database.combined_writes import combine_writes
from dallah.infra.database.locks import atomic_with_locks
from dallah.infra.database.rows import new_row
from dallah.shop.cart.contents import with_current_addons
from dallah.shop.cart.queries import delete_cart
from dallah.shop.catalog.browse import sellable_variants
from dallah.shop.catalog.line_items import LineItem
from dallah.shop.catalog.quantity_limits import check_quantities
from dallah.shop.checkout import order_limits
from dallah.shop.checkout.business import check_invoices_businesses
from dallah.shop.checkout.buyer import Buyer, validate_buyer
from dallah.shop.checkout.choices import (
    Choices,
    country_for,
    country_or_first,
    price_choices,
    served_countries,
)
from dallah.shop.checkout.holds import ClientHashes, hash_client
from dallah.shop.checkout.items import LineRequest, items_of
from dallah.shop.checkout.line_prices import record_set_prices
from dallah.shop.checkout.queries import OrderInputs, read_for_order
from dallah.shop.checkout.write_order import write_order
from dallah.shop.money import format_money
from dallah.shop.orders.events import emit_event
from dallah.shop.orders.models import Order, OrderEvent, OrderKey, Status
from dallah.shop.orders.notifications import announce_order
from dallah.shop.orders.status import step
from dallah.shop.pricing.quote import Quote
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.store.editing import STORE_LOCK


class KeyReused(BadInput):
    code = "idempotency_key_reused"


class PriceChanged(Conflict):
    code = "price_changed"


class EmptyCart(Conflict):
    code = "empty_cart"


@dataclass(frozen=True, kw_only=True)
class OrderRequest:
    key: str  # the same key never makes a second order
    lines: Sequence[LineRequest] = ()
    cart: str = ""  # in place of `lines`: the token of a cart, which is deleted with the order
    buyer: Buyer
    language: str
    choices: Choices = field(default_factory=Choices)
    client: str = ""  # the address that asks
    actor: str = ""  # staff who enter it; the caps on shoppers do not apply to them
    customer_id: int | None = None
    content: str = ""  # a repeat of the key must repeat this too
    seen_quote: str | None = None  # `fingerprint` of the quote that the buyer was shown
    expected_total: int | None = None
    source: Mapping[str, object] | None = None  # where the buyer came from: `sources.DETAILS`


def checkout_key(cart_token: str) -> str:
    """Derive a cart's idempotency key, so that it makes one order from any number of tabs."""
    return "cart:" + salted_hmac("checkout", cart_token, algorithm="sha256").hexdigest()[:32]


def place_order(request: OrderRequest) -> Order:
    """Commit the order with its stock and its jobs, or raise a `Refusal` and change nothing.

    A key that has been used returns its first order. If that order has since been archived, it
    raises `Order.DoesNotExist`.
    """
    count_order = order_limits.ORDERS_BY_ADDRESS.for_transaction(request.client)
    # The settings cannot change meanwhile, and any other order under this key ends first.
    with atomic_with_locks(shared=STORE_LOCK, exclusive=f"order-key:{request.key}"):
        inputs = read_for_order(_digest(request.key), request.cart)
        if not inputs.used_key:
            return _new_order(request, inputs, count_order)
        order = _first_order(inputs.used_key, request.content)
        if request.cart:
            delete_cart(request.cart)
        return order


def order_for_cart_key(key: str) -> Order | None:
    """Return the order that a `checkout_key` has made, unless that has been archived."""
    keys = OrderKey.objects.filter(idempotency_key=_digest(key))
    used = keys.first() if key.startswith("cart:") else None
    try:
        return _first_order(used, content="") if used else None
    except Order.DoesNotExist:
        return None


def _first_order(used: OrderKey, content: str) -> Order:
    if used.request_digest != _digest(content):
        raise KeyReused(_("This key was used for a different order. Send a new key."))
    if connection.vendor == "postgresql":
        # A no-op write, so that this reply also waits for the synchronous standby.
        OrderKey.objects.filter(pk=used.pk).update(request_digest=used.request_digest)
    return Order.objects.get(pk=used.order_id)


def _items(request: OrderRequest, in_cart: Sequence[LineItem]) -> list[LineItem]:
    if not request.cart:
        return items_of(request.lines, sellable_variants())
    if not in_cart:
        raise EmptyCart(_("Your cart is empty."))
    return [with_current_addons(item) for item in in_cart]


def _new_order(
    request: OrderRequest, inputs: OrderInputs, count_order: Callable[[], None]
) -> Order:
    items, now = _items(request, inputs.cart_items), timezone.now()
    store, rates, methods = inputs.config
    code, served = request.buyer.country_code, served_countries(rates, store)
    country = country_or_first(code, served) if request.cart else country_for(items, code, served)
    offered = price_choices(
        items,
        store,
        now,
        request.choices,
        rates=rates,
        country=country,
        city=request.buyer.city,
        ways_to_pay=methods,
        for_staff=bool(request.actor),
    )
    priced, method = offered.quote, offered.method
    if request.buyer.business:
        check_invoices_businesses(store)
    # Carriers need the district and the short address. Staff and other systems may not have
    # them, but a shopper does.
    buyer = validate_buyer(
        request.buyer,
        country,
        needs_address=priced.goes_by_courier,
        needs_district=bool(request.cart),
        needs_short_address=bool(request.cart) and not (priced.rate and priced.rate.by_own_drivers),
        seller_number=store.vat_number,
    )
    if offered.refusals or method is None:
        raise offered.refusals[0]
    _check_price(request, priced)
    client = ClientHashes() if request.actor else hash_client(request.client)
    holds = [] if request.actor else order_limits.check_buyer(buyer.phone, client, method, now)
    digests = {"idempotency_key": _digest(request.key), "request_digest": _digest(request.content)}
    with combine_writes():
        order = write_order(
            priced,
            buyer,
            method,
            new_row(OrderKey, **digests),
            language=request.language,
            at=now,
            store=store,
            actor=request.actor,
            customer_id=request.customer_id,
            client=client,
            source=request.source,
        )
        # A card order is announced once it is paid.
        if not request.actor and (method.kind != "card" or not order.due):
            announce_order(order, store)
        if request.cart:
            delete_cart(request.cart)
    emit_event(order, OrderEvent.PLACED, has_webhooks=inputs.has_webhooks)
    if request.actor:
        record_set_prices(order, priced, request.actor)
        if order.status == Status.PENDING:  # staff have just spoken to the buyer
            step(order, Status.CONFIRMED, request.actor, notify_buyer=False)
        return order
    # After the stock, so that "sold out" is reported first and uses up no rate limit.
    check_quantities(items, store)
    order_limits.check_held_stock(priced, client, holds, store)
    count_order()
    return order


def fingerprint(priced: Quote) -> str:
    """Return a hash of a quote, which changes whenever an item, quantity or price does."""
    lines = [(line.key, line.quantity, line.unit_price) for line in priced.lines]
    return _digest(repr((lines, priced.total, priced.currency)))[:20]


def _check_price(request: OrderRequest, priced: Quote) -> None:
    as_seen = request.seen_quote in (None, fingerprint(priced))
    if not as_seen or request.expected_total not in (None, priced.total):
        raise PriceChanged(
            _("Your order has changed since you saw it. The total is now %(total)s.")
            % {"total": format_money(priced.total, priced.currency)}
        )


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
