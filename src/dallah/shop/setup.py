"""Choosing the shop's name, country and currency."""

from django.db.models import F, Q
from django.utils.translation import gettext as _

from dallah.shop.cart.models import Cart
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.geography.countries import countries
from dallah.shop.money import CURRENCIES, decimals, parse_amount
from dallah.shop.orders.models import Order
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.store.editing import editing_store
from dallah.shop.store.models import Store
from dallah.shop.text import one_line

_PRICES = ("price", "compare_at", "sale_price")


def currency_is_locked() -> bool:
    return Order.objects.exists()


def set_up_shop(*, name: str, country_code: str, currency: str) -> Store:
    """A new country brings its tax rate and shipping fee. Prices keep their figures."""
    name = one_line(name)
    if not 0 < len(name) <= 80:
        raise BadInput(_("Give the shop a name of up to 80 characters."), field="name")
    if country_code not in countries():
        raise BadInput(_("Choose a country from the list."), field="country_code")
    if currency not in CURRENCIES:
        raise BadInput(_("Choose a currency from the list."), field="currency")
    with editing_store() as store:
        if currency != store.currency:
            _change_currency(store, currency)
        if country_code != store.country_code:
            store.country_code = country_code
            store.tax_rate = store.country.tax_rate
            store.shipping_fee = parse_amount(store.country.shipping_fee, currency)
        if not store.is_set_up and name != store.name:
            store.name_en = ""  # it was the demo's
        store.name, store.is_set_up = name, True
    return store


def _change_currency(store: Store, currency: str) -> None:
    """Keep 12.50 as 12.50 although its smallest unit may change: 1250 becomes 12500 in KWD."""
    if currency_is_locked():
        raise Conflict(_("The currency cannot change once the shop has orders."), field="currency")
    up, down = 10 ** decimals(currency), 10 ** decimals(store.currency)
    if up != down:
        rests = {f"{name}_rest": F(name) * up % down for name in _PRICES}
        inexact = Q(*((f"{rest}__gt", 0) for rest in rests), _connector=Q.OR)
        if variant := Variant.objects.alias(**rests).filter(inexact).first():
            raise Conflict(
                _("The price of “%(name)s” has more decimals than %(currency)s. Round it first.")
                % {"name": variant.full_label, "currency": currency},
                field="currency",
            )
        Variant.objects.update(**{name: F(name) * up / down for name in _PRICES})
        Product.objects.update(sort_price=F("sort_price") * up / down)
        store.shipping_fee = store.shipping_fee * up // down
    Cart.objects.all().delete()  # they remember prices in the old currency
    store.currency = currency
