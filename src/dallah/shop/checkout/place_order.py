"""Placing an order: once, at the prices that the buyer saw, and never beyond the stock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.rate_limit import RateLimit
from dallah.infra.settings import settings
from dallah.shop.catalog.browse import for_sale
from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.quantities import check_line_count, check_line_quantity
from dallah.shop.checkout.buyer import Buyer, checked
from dallah.shop.checkout.write_order import write_order
from dallah.shop.money import format_money
from dallah.shop.orders.jobs import announce_order
from dallah.shop.orders.models import Order, OrderKey, Status
from dallah.shop.pricing.quote import Quote, quote
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.store.editing import held_store
from dallah.shop.text import one_line

MAX_UNCONFIRMED = 5  # for one phone
UNCONFIRMED_FOR = timedelta(days=7)  # older ones no longer count against the buyer
ORDERS_BY_ADDRESS = RateLimit("orders", 60, seconds=3600)


class KeyReused(BadInput):
    code = "idempotency_key_reused"


class UnknownSku(BadInput):
    code = "unknown_sku"


class PriceChanged(Conflict):
    code = "price_changed"


class TooManyOrders(Conflict):
    code = "too_many_orders"


@dataclass(frozen=True)
class OrderRequest:
    key: str  # the same key never makes a second order
    lines: Sequence[tuple[str, int]]  # SKU and quantity
    buyer: Buyer
    language: str
    client: str  # the address that asks
    content: str = ""  # a repeat of the key must repeat this too
    seen_quote: str | None = None  # `fingerprint` of the quote that the buyer was shown
    expected_total: int | None = None


def place_order(request: OrderRequest) -> Order:
    """Order, stock and jobs commit together, or nothing does."""
    with transaction.atomic():
        store = held_store()
        lock(f"order-key:{request.key}")
        if earlier := order_for_key(request.key, request.content):
            return earlier
        now = timezone.now()
        buyer = checked(request.buyer, store.country)
        _check_unconfirmed(buyer.phone, now)
        priced = quote(_items(request.lines), store, now)
        _check_price(request, priced)
        key = OrderKey(
            idempotency_key=_digest(request.key), request_digest=_digest(request.content)
        )
        order = write_order(priced, buyer, key, language=request.language, at=now)
        # After the stock, so that "sold out" wins, and a refusal costs the address nothing.
        for line in priced.lines:
            check_line_quantity(line.item, line.quantity, store)
        ORDERS_BY_ADDRESS.hit(request.client)
        announce_order(order)
    return order


def order_for_key(key: str, content: str = "") -> Order | None:
    known = OrderKey.objects.filter(idempotency_key=_digest(key)).first()
    if known is None:
        return None
    if known.request_digest != _digest(content):
        raise KeyReused(_("This key was used for a different order. Send a new key."))
    return Order.objects.get(pk=known.order_id)


def fingerprint(priced: Quote) -> str:
    """Differs whenever any item, quantity or price does."""
    lines = [(line.item.pk, line.quantity, line.unit_price) for line in priced.lines]
    return _digest(repr((lines, priced.total, priced.currency)))[:20]


def _items(lines: Sequence[tuple[str, int]]) -> list[tuple[Variant, int]]:
    quantities: Counter[str] = Counter()
    for sku, quantity in lines:
        quantities[one_line(sku)] += quantity
    check_line_count(len(quantities))
    variants = {variant.sku: variant for variant in for_sale().filter(sku__in=list(quantities))}
    for sku in quantities:
        if sku not in variants:
            raise UnknownSku(
                _("Nothing with the SKU “%(sku)s” is for sale.") % {"sku": sku}, field="lines"
            )
    return [(variants[sku], quantity) for sku, quantity in quantities.items()]


def _check_price(request: OrderRequest, priced: Quote) -> None:
    as_seen = request.seen_quote in (None, fingerprint(priced))
    if not as_seen or request.expected_total not in (None, priced.total):
        raise PriceChanged(
            _("Your order has changed since you saw it. The total is now %(total)s.")
            % {"total": format_money(priced.total, priced.currency)}
        )


def _check_unconfirmed(phone: str, now: datetime) -> None:
    if not settings().rate_limits:
        return
    lock(f"phone:{phone}")
    waiting = Order.objects.filter(
        phone=phone, status=Status.PENDING, created_at__gt=now - UNCONFIRMED_FOR
    )
    if waiting.count() >= MAX_UNCONFIRMED:
        raise TooManyOrders(
            _(
                "This phone number has several orders waiting to be confirmed. "
                "You can order again once the shop has confirmed them."
            )
        )


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()
