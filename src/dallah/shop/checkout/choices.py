"""Prices items for an address, with the buyer's choice of shipping, payment and coupon."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from django.utils.translation import gettext as _

from dallah.shop.catalog.line_items import LineItem, any_needs_shipping
from dallah.shop.checkout.buyer import country_of
from dallah.shop.geography.countries import Country, countries
from dallah.shop.payments.methods import Method, cash_refused_in, payment_methods
from dallah.shop.pricing.coupons import CouponRefused, find_coupon
from dallah.shop.pricing.coverage import CoveringOffer, offers_on
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.pricing.quote import Quote, quote
from dallah.shop.pricing.shipping import rates_for
from dallah.shop.refusal import BadInput, Refusal
from dallah.shop.store.models import Store


class NoDelivery(BadInput):
    code = "no_delivery"


class PaymentUnavailable(BadInput):
    code = "payment_unavailable"


@dataclass(frozen=True)
class Choices:
    """The buyer's choices. An omitted shipping rate or payment method means the first offered."""

    shipping: int | None = None  # a rate's id
    payment: str = ""  # a method's code
    coupon: str = ""
    # A shopper is never given pickup in place of delivery, unless they choose it.
    asks_before_pickup: bool = False


@dataclass(frozen=True)
class PricedChoices:
    """A quote for the choices that can be honoured, with the reasons why the others cannot."""

    quote: Quote
    method: Method | None
    rates: list[tuple[ShippingRate, int]]  # each with its fee for these items
    methods: list[tuple[Method, str]]  # each with the reason why it cannot be used, if any
    refusals: list[Refusal]


def served_countries(rates: Sequence[ShippingRate], store: Store) -> list[Country]:
    """Return the countries that have a shipping rate, with the shop's own first."""
    codes = sorted(
        {rate.country_code for rate in rates}, key=lambda c: (c != store.country_code, c)
    )
    return [countries()[code] for code in codes] or [store.country]


def country_or_first(code: str, served: Sequence[Country]) -> Country:
    """Choose the checkout page's country. The page asks for none if only one is served."""
    return next((country for country in served if country.code == code), served[0])


def country_for(items: Sequence[LineItem], code: str, served: Sequence[Country]) -> Country:
    """Return an order's country. If nothing is shipped, it only says how to read the phone."""
    if not any_needs_shipping(items):
        return countries().get(code.strip().upper(), served[0])
    if not code.strip():
        raise BadInput(
            _("These items are shipped, so the order needs an address."), field="address"
        )
    return country_of(code, served)


def choose_rate(
    rates: Sequence[ShippingRate], country: Country, city: str, wanted: int | None
) -> tuple[ShippingRate | None, list[ShippingRate], NoDelivery | None]:
    """Return the wanted rate or else the first, all the rates for this place, and any error."""
    place = country.find_place(city)
    offered = rates_for(rates, country.code, place.name if place else "")
    if not offered:
        return None, [], NoDelivery(_("We do not deliver to this place yet."), field="city")
    for rate in offered:
        if wanted in (None, rate.pk):
            return rate, offered, None
    message = _("That way of delivery is not offered for this address. Choose again.")
    return offered[0], offered, NoDelivery(message, field="shipping")


def price_choices(
    items: Sequence[LineItem],
    store: Store,
    now: datetime,
    choices: Choices,
    *,
    rates: Sequence[ShippingRate],
    country: Country,
    city: str,
    ways_to_pay: Sequence[Method] | None = None,
    offers: Sequence[CoveringOffer] | None = None,
    for_staff: bool = False,
) -> PricedChoices:
    """Price the items. Pass `ways_to_pay` and `offers` if they are loaded, to save queries."""
    refusals: list[Refusal] = []
    if offers is None:
        offers = offers_on([each.variant for each in items], store, now)
    priced = partial(quote, items, store, now, destination=country.code, offers=offers)
    if choices.coupon.strip():
        try:
            coupon = find_coupon(choices.coupon, priced(), now)
            priced = partial(priced, coupon=coupon)
        except CouponRefused as refusal:
            refusals.append(refusal)

    offered: list[ShippingRate] = []
    if is_shipped := any_needs_shipping(items):
        rate, offered, undeliverable = choose_rate(rates, country, city, choices.shipping)
        is_unasked_pickup = rate and rate.is_pickup and rate.pk != choices.shipping
        if choices.asks_before_pickup and is_unasked_pickup and _delivers_in(country, rates):
            rate, undeliverable = None, _only_pickup(city)
        refusals += [undeliverable] if undeliverable else []
        priced = partial(priced, rate=rate)

    ways = payment_methods(store) if ways_to_pay is None else ways_to_pay
    by_fee = {fee: priced(cod_fee=fee) for fee in {m.fee for m in ways}}
    methods = [
        (m, m.refused_in(country.code) or m.unavailable_reason(by_fee[m.fee].total)) for m in ways
    ]
    if is_shipped:
        methods = for_country(methods, country, store)
    else:
        methods = without_a_courier(methods, for_staff=for_staff)
    usable = [method for method, reason in methods if not reason]
    method = next((m for m in usable if m.code == choices.payment), usable[0] if usable else None)
    if method is None or choices.payment not in ("", method.code):
        why = next((text for m, text in methods if choices.payment in ("", m.code)), "")
        message = why or _("This way to pay is not available.")
        refusals.append(PaymentUnavailable(message, field="payment"))
    fee = method.fee if method else 0
    chosen = by_fee.get(fee) or priced(cod_fee=fee)
    return PricedChoices(
        quote=chosen,
        method=method,
        rates=[(r, (chosen if r is chosen.rate else priced(rate=r)).shipping) for r in offered],
        methods=methods,
        refusals=refusals,
    )


def _delivers_in(country: Country, rates: Sequence[ShippingRate]) -> bool:
    return any(rate.country_code == country.code and not rate.is_pickup for rate in rates)


def _only_pickup(city: str) -> NoDelivery:
    if city:
        message = _("We do not deliver to this place yet. Choose pickup, or another address.")
    else:
        message = _("Choose where you are, to see how we deliver there.")
    return NoDelivery(message, field="shipping")


def for_country(
    methods: list[tuple[Method, str]], country: Country, store: Store
) -> list[tuple[Method, str]]:
    """Rule out cash on delivery for an order that goes to a country where it is switched off."""
    reason = cash_refused_in(country, store)
    return [(method, (reason or why) if method.kind == "cod" else why) for method, why in methods]


def without_a_courier(
    methods: list[tuple[Method, str]], *, for_staff: bool
) -> list[tuple[Method, str]]:
    """Adapt cash on delivery to an order that no courier will bring to the buyer's door.

    The cash is then paid to the shop itself, with no fee. A shopper may choose that only if the
    shop has no other way to take the payment.
    """
    has_other = not for_staff and any(m.kind != "cod" and not why for m, why in methods)
    reason = _("Cash on delivery is only for orders that are shipped.") if has_other else ""
    hint = _("We will contact you to arrange the payment.")
    return [
        (replace(method, fee=0, hint=hint), reason or why)
        if method.kind == "cod"
        else (method, why)
        for method, why in methods
    ]
