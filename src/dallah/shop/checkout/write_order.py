"""Inserts an order's rows, redeems its coupon and takes its stock."""

import secrets
from collections.abc import Mapping
from datetime import datetime

from dallah.infra.database.combined_writes import insert_or_defer
from dallah.infra.database.rows import new_row
from dallah.infra.database.writes import insert
from dallah.infra.uuid7 import uuid7
from dallah.shop.catalog.stock import take_stock
from dallah.shop.checkout.buyer import Buyer
from dallah.shop.checkout.holds import ClientHashes
from dallah.shop.checkout.redeem_coupon import redeem_coupon
from dallah.shop.orders.events import record
from dallah.shop.orders.models import DomesticTerms, Order, OrderEvent, OrderKey, OrderLine, Status
from dallah.shop.orders.sources import BY_STAFF, clean_details, source_of, tidy_name
from dallah.shop.payments.methods import Method, set_method
from dallah.shop.pricing.agreed_terms import agreed_limits, agreed_offers
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.pricing.quote import Quote, QuoteLine
from dallah.shop.store.models import Store

_TOTALS = (
    *("currency", "subtotal", "discount", "offer_discount", "shipping", "cod_fee", "total"),
    *("tax", "tax_rate", "tax_included", "tax_shipping", "is_export", "vat_deducted"),
)


def write_order(
    priced: Quote,
    buyer: Buyer,
    method: Method,
    key: OrderKey,
    *,
    language: str,
    at: datetime,
    store: Store,
    actor: str = "",
    customer_id: int | None = None,
    client: ClientHashes = ClientHashes(),  # noqa: B008 (it is immutable)
    source: Mapping[str, object] | None = None,
) -> Order:
    """Insert the order in the caller's transaction. `key` is unsaved, with both digests set.

    It may be called inside `combine_writes`. So the caller emits the event, with `emit_event`.
    """
    key.order_id = uuid7(at)
    # Coupon and stock first, so that a refused order uses up no number.
    if priced.coupon:
        redeem_coupon(priced.coupon, key.order_id, buyer.phone, customer_id)
    take_stock([(line.item, line.quantity) for line in priced.lines], key.order_id)
    insert([key])
    pays_first = method.kind != "cod" and priced.total > 0
    details = clean_details(source or {})
    order = new_row(
        Order,
        id=key.order_id,
        number=key.number,
        secret=secrets.token_urlsafe(16),
        status=Status.AWAITING_PAYMENT if pays_first else Status.PENDING,
        language=language,
        created_at=at,
        customer_id=customer_id,
        address_hash=client.address,
        network_hash=client.network,
        entered_by=actor,
        source=(source_of(details) if details else "") or (BY_STAFF if actor else ""),
        campaign=tidy_name(details.get("utm_campaign", "")),
        source_details=details or None,
    )
    set_method(order, method)
    write_contents(order, priced, buyer)
    # A shopper on the way to a card's page hears from us once the payment is in.
    on_way_to_pay = pays_first and method.kind == "card" and not actor
    record(
        order,
        OrderEvent.PLACED,
        actor,
        at=at,
        amount=order.total,
        notify_buyer=not on_way_to_pay,
        store=store,
    )
    return order


def write_contents(order: Order, priced: Quote, buyer: Buyer) -> None:
    """Copy names, prices and tax into `order` and insert its lines. The caller saves the order."""
    for name, value in vars(buyer).items():
        setattr(order, name, value)
    for name in _TOTALS:
        setattr(order, name, getattr(priced, name))
    coupon = priced.coupon
    terms = (coupon.code, coupon.kind, coupon.value) if coupon else ("", "", 0)
    order.coupon_code, order.coupon_kind, order.coupon_value = terms
    order.coupon_limits = agreed_limits(coupon)
    order.offers = agreed_offers(priced.offers, priced.applied_offers)
    rate = priced.rate or ShippingRate()  # a blank one, if nothing is shipped
    order.shipping_name, order.shipping_name_en = rate.name, rate.name_en
    order.shipping_note = (order.language == "en" and rate.note_en) or rate.note
    order.shipping_rate_id, order.is_pickup = rate.pk, rate.is_pickup
    order.by_own_drivers = rate.by_own_drivers
    order.shipping_cost = rate.cost
    order.refusal_cost = rate.cost if rate.refusal_cost is None else rate.refusal_cost
    order.requires_shipping = priced.requires_shipping
    # The lines' foreign key is deferred, so they can be inserted before the order.
    insert_or_defer([_copy(order, *each) for each in enumerate(priced.lines)])


def _copy(order: Order, position: int, line: QuoteLine) -> OrderLine:
    variant = line.item
    return new_row(
        OrderLine,
        order_id=order.id,
        position=position,
        variant_id=variant.pk,
        sku=variant.sku,
        name=variant.product.name,
        name_en=variant.product.name_en,
        options=variant.label_in("ar"),
        options_en=variant.label_in("en"),
        quantity=line.quantity,
        unit_price=line.unit_price,
        addons=[each._asdict() for each in line.addons],
        usual_price=None if line.set_price is None else line.usual_price,
        unit_cost=variant.cost,
        total=line.total,
        discount=line.discount,
        offer_discount=line.offer_discount,
        taxable=line.taxable,
        vat_reason=line.vat_reason,
        domestic_terms=_domestic_terms(line) if line.is_exported else None,
        grams=variant.grams if variant.requires_shipping else 0,
        requires_shipping=variant.requires_shipping,
        took_stock=variant.stock_id is not None,
    )


def _domestic_terms(line: QuoteLine) -> DomesticTerms:
    return DomesticTerms(
        price=line.listed_variant_price,
        addon_prices=[each.price for each in line.listed_addons],
        taxable=line.item.is_taxable,
        vat_reason=line.item.effective_vat_reason,
    )
