"""Sets the shop's name, country, currency and VAT registration."""

from copy import copy
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.shop.accounts import log
from dallah.shop.cart.models import Cart
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.geography.countries import countries
from dallah.shop.invoices.zatca.readiness import check_stays_ready
from dallah.shop.money import CURRENCIES, decimals
from dallah.shop.orders.models import ArchivedMonth, Order
from dallah.shop.pricing.models import Coupon, Promotion, ShippingRate
from dallah.shop.pricing.shipping import standard_rate
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.store.editing import editing_store
from dallah.shop.store.models import Store
from dallah.shop.store.seller import check_seller
from dallah.shop.store.vat import follow_registration
from dallah.shop.text import one_line


def currency_is_locked() -> bool:
    return Order.objects.exists() or ArchivedMonth.objects.exists()


def set_up_shop(
    *,
    name: str,
    country_code: str,
    currency: str,
    vat_number: str | None = None,
    seller_address: str | None = None,
) -> Store:
    """A new country brings its shipping fee, and its VAT rate if the seller is registered there.

    Prices keep their figures. A `vat_number` of `None` keeps the registration, unless the country
    changes.
    """
    name = one_line(name)
    if not 0 < len(name) <= 80:
        raise BadInput(_("Give the shop a name of up to 80 characters."), field="name")
    if country_code not in countries():
        raise BadInput(_("Choose a country from the list."), field="country_code")
    if currency not in CURRENCIES:
        raise BadInput(_("Choose a currency from the list."), field="currency")
    with editing_store() as store:
        before = copy(store)
        if currency != store.currency:
            _change_currency(store, currency)
        old_number = store.vat_number if country_code != store.country_code else ""
        if country_code != store.country_code:
            _change_country(store, country_code)
        if vat_number is not None and not store.is_set_up and not store.vat_number:
            store.tax_rate = 0  # an earlier release's default gives way to the owner's first answer
        if not store.is_set_up and name != store.name:
            store.name_en = ""  # it was the demo's
        store.name, store.is_set_up = name, True
        if seller_address is not None:
            store.seller_address = seller_address
        if vat_number is not None:
            _register(store, vat_number, old_number)
        check_stays_ready(before, store)
    return store


def _register(store: Store, vat_number: str, of_old_country: str) -> None:
    before = copy(store)
    store.vat_number = vat_number
    check_seller(store)
    if of_old_country and store.vat_number == of_old_country:
        raise BadInput(
            _("This VAT number is of the previous country. Write the new one, or leave it empty."),
            field="vat_number",
        )
    follow_registration(before, store)


def rate_lost_with_country(store: Store) -> ShippingRate | None:
    """Return the rate that a change of country deletes: the old country's only one."""
    rates = list(ShippingRate.objects.filter(country_code=store.country_code))
    return rates[0] if len(rates) == 1 else None


def _change_country(store: Store, country_code: str) -> None:
    if rate := rate_lost_with_country(store):
        log.record_deletion(ShippingRate.objects.filter(pk=rate.pk))
        rate.delete()
    store.country_code = country_code
    store.vat_number, store.tax_rate = "", 0  # a registration holds in one country only
    store.seller_national_address = None
    if not ShippingRate.objects.filter(country_code=country_code).exists():
        rate = standard_rate(store.country, store.currency)
        rate.save()
        log.record_save(rate, {}, store.currency)


def _change_currency(store: Store, currency: str) -> None:
    """Keep 12.50 as 12.50 although its smallest unit may change: 1250 becomes 12500 in KWD."""
    if currency_is_locked():
        raise Conflict(_("The currency cannot change once the shop has orders."), field="currency")
    up, down = 10 ** decimals(currency), 10 ** decimals(store.currency)
    store.save()
    for rows, names in _amounts() if up != down else ():
        rests = {f"{name}_rest": F(name) * up % down for name in names}
        inexact = Q(*((f"{rest}__gt", 0) for rest in rests), _connector=Q.OR)
        if row := rows.alias(**rests).filter(inexact).first():
            raise _too_precise(getattr(row, "full_label", row), currency)
        rows.update(**{name: F(name) * up / down for name in names})
    if up != down:
        _rescale_addons(up, down, currency)
        _rescale_offers(up, down, currency)
    # A percentage off rounds to the new smallest unit, so a job works those prices out again.
    Product.objects.exclude(sale_terms=[]).update(reprice_at=timezone.now())
    Cart.objects.all().delete()  # they remember prices in the old currency
    purge(EVERYTHING)
    store.refresh_from_db()
    store.currency = currency


def _rescale_offers(up: int, down: int, currency: str) -> None:
    for promotion in Promotion.objects.filter(kind=Promotion.Kind.QUANTITY_PRICE):
        if any(price * up % down for _least, price in promotion.tiers):
            raise _too_precise(promotion.label, currency)
        promotion.tiers = [[least, price * up // down] for least, price in promotion.tiers]
        promotion.save(update_fields=["tiers"])


def _rescale_addons(up: int, down: int, currency: str) -> None:
    for product in Product.objects.exclude(addons=[]).only("name", "name_en", "addons"):
        for each in (part for addon in product.addons for part in (addon, *addon["choices"])):
            each["price"], rest = divmod(each["price"] * up, down)
            if rest:
                raise _too_precise(f"{product} ({each['name']})", currency)
        product.save(update_fields=["addons"])


def _too_precise(name: object, currency: str) -> Conflict:
    message = _("The price of “%(name)s” has more decimals than %(currency)s. Round it first.")
    return Conflict(message % {"name": name, "currency": currency}, field="currency")


def _amounts() -> list[tuple[QuerySet[Any], tuple[str, ...]]]:
    """Every amount that a shop without orders can hold."""
    return [
        (Variant.objects.all(), ("price", "compare_at", "cost", "sale_price", "sort_price")),
        (Product.objects.all(), ("sort_price", "price_spread")),
        (ShippingRate.objects.all(), ("fee", "per_kg", "free_above")),
        (Coupon.objects.all(), ("minimum",)),
        (Coupon.objects.filter(kind=Coupon.Kind.AMOUNT), ("value",)),
        (Store.objects.all(), ("cod_fee", "cod_max")),
    ]
