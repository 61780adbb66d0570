"""Changing an order's buyer, address, shipping or lines, until it is invoiced."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.catalog.models import Product, Variant
from dallah.shop.catalog.stock import retake_stock
from dallah.shop.checkout.buyer import Buyer, checked, country_of
from dallah.shop.checkout.items import items_of
from dallah.shop.checkout.terms import PaymentUnavailable, choose_rate, served_countries
from dallah.shop.checkout.write_order import write_contents
from dallah.shop.orders.events import record
from dallah.shop.orders.models import Order, OrderEvent
from dallah.shop.orders.status import WrongStatus, lock_order
from dallah.shop.payments.checking import retire_stale
from dallah.shop.payments.methods import cash_on_delivery
from dallah.shop.pricing.coupons import check_minimum
from dallah.shop.pricing.models import Coupon, ShippingRate
from dallah.shop.pricing.queries import active_rates
from dallah.shop.pricing.quote import Quote, quote
from dallah.shop.store.editing import held_store
from dallah.shop.store.models import Store


def edit_order(
    order_id: UUID,
    *,
    lines: Sequence[tuple[str, int]],
    buyer: Buyer,
    shipping: int | None,
    actor: str,
    version: int | None = None,
) -> Order:
    """Items already on the order keep their price, and the order its coupon and its cash fee.

    New items, shipping and tax are at today's rates. Stock moves by the difference.
    """
    with transaction.atomic():
        store = held_store()
        order = lock_order(order_id, version)
        if not order.is_editable:
            raise WrongStatus(_("The order has been invoiced or closed, so it cannot be edited."))
        items = items_of(lines, items_allowed(order))
        rates = active_rates()
        country = country_of(buyer.country_code, served_countries(rates, store))
        rate, _offered, refusal = choose_rate(rates, country, buyer.city, shipping)
        buyer = checked(buyer, country, pickup=bool(rate and rate.is_pickup))
        if refusal:
            raise refusal
        priced = requote(order, items, store, rate)
        _check_limits(order, priced, store)
        retake_stock(_counted_items(order), items, order.id, actor)
        order.lines.all().delete()
        write_contents(order, priced, buyer)
        record(order, OrderEvent.EDITED, actor, amount=order.total)
        retire_stale(order)
    return order


def items_allowed(order: Order) -> QuerySet[Variant]:
    """What is for sale, and what the order has already."""
    held = [line.variant_id for line in order.lines.all()]
    sold = Q(product__status=Product.Status.PUBLISHED) | Q(pk__in=held)
    return Variant.objects.filter(sold).select_related("product")


def requote(
    order: Order, items: Sequence[tuple[Variant, int]], store: Store, rate: ShippingRate | None
) -> Quote:
    """What the order would come to, once edited."""
    coupon = Coupon(code=order.coupon_code, kind=order.coupon_kind, value=order.coupon_value)
    return quote(
        items,
        store,
        timezone.now(),
        rate=rate,
        coupon=coupon if order.coupon_code else None,
        cod_fee=order.cod_fee,
        agreed={line.variant_id: line.unit_price for line in order.lines.all()},
    )


def _check_limits(order: Order, priced: Quote, store: Store) -> None:
    """A limit that was tightened after the order stops only an edit that goes further past it."""
    grows = priced.total > order.total
    if order.is_cod and grows and (why := cash_on_delivery(store).objection(priced.total)):
        raise PaymentUnavailable(why)
    coupon = Coupon.objects.filter(redemption__order_id=order.id).first()
    if coupon and priced.subtotal < order.subtotal:
        check_minimum(coupon, priced.subtotal, order.currency)


def _counted_items(order: Order) -> list[tuple[Variant, int]]:
    units = {line.variant_id: line.quantity for line in order.lines.all() if line.took_stock}
    return [(variant, units[variant.pk]) for variant in Variant.objects.filter(pk__in=list(units))]
