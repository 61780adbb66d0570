"""Writing an order's rows and taking its stock."""

import secrets
from dataclasses import asdict
from datetime import datetime

from django.utils import translation

from dallah.infra.uuid7 import uuid7
from dallah.shop.catalog.stock import take_stock
from dallah.shop.checkout.buyer import Buyer
from dallah.shop.orders.models import Order, OrderKey, OrderLine, PaymentMethod, Status
from dallah.shop.pricing.quote import Quote, QuoteLine


def write_order(
    priced: Quote, buyer: Buyer, key: OrderKey, *, language: str, at: datetime
) -> Order:
    """Call it inside a transaction. `key` is unsaved, with its two digests filled in."""
    key.order_id = uuid7(at)
    # Stock first, so that a refused order uses up no number.
    take_stock([(line.item, line.quantity) for line in priced.lines], key.order_id)
    key.save()
    order = Order.objects.create(
        id=key.order_id,
        number=key.number,
        secret=secrets.token_urlsafe(16),
        language=language,
        created_at=at,
        **asdict(buyer),
        payment_method=PaymentMethod.COD,
        currency=priced.currency,
        subtotal=priced.subtotal,
        shipping=priced.shipping,
        tax=priced.tax,
        tax_rate=priced.tax_rate,
        tax_included=priced.tax_included,
        total=priced.total,
    )
    OrderLine.objects.bulk_create(_copy(order, *each) for each in enumerate(priced.lines))
    order.events.create(position=0, kind=Status.PENDING, created_at=at)
    return order


def _copy(order: Order, position: int, line: QuoteLine) -> OrderLine:
    variant = line.item
    with translation.override("ar"):
        options = variant.label
    with translation.override("en"):
        options_en = variant.label
    return OrderLine(
        order=order,
        position=position,
        variant_id=variant.pk,
        sku=variant.sku,
        name=variant.product.name,
        name_en=variant.product.name_en,
        options=options,
        options_en=options_en,
        quantity=line.quantity,
        unit_price=line.unit_price,
        total=line.total,
        took_stock=variant.stock_id is not None,
    )
