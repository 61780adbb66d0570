"""The checkout's fields: parsing what was typed and chosen, and listing the cities."""

from functools import lru_cache
from typing import NamedTuple

from django.http import QueryDict
from django.utils.translation import get_language
from markupsafe import Markup

from dallah.shop.checkout.business import business_from_fields
from dallah.shop.checkout.buyer import LONGEST, Buyer
from dallah.shop.checkout.choices import Choices
from dallah.shop.geography.countries import Country, countries
from dallah.shop.text import printable
from dallah.web.storefront.forms import whole_number

OTHER_CITY = "other"

Typed = dict[str, str]  # the text of every field
# In the order of the page.
FIELDS = (
    *("name", "phone", "email", "country_code", "city", "other_city", "shipping", "district"),
    *("line1", "short_address", "is_business", "business_name", "business_vat_number"),
    *("business_building_number", "business_street", "business_district", "business_city"),
    *("business_postal_code", "note", "payment", "coupon", "remember", "marketing"),
)


def read_form(posted: QueryDict) -> Typed:
    """Return each field as text that is safe to store and to show again. None is refused here.

    Their rules depend on the shop's settings at the moment of the order, and are the same for the
    API. So `place_order` checks them, inside its transaction.
    """
    given = {name: printable(posted.get(name, ""))[:1000] for name in FIELDS if name in posted}
    return dict.fromkeys(FIELDS, "") | given


def city_of(typed: Typed) -> str:
    return typed["other_city" if typed["city"] in ("", OTHER_CITY) else "city"]


def buyer_of(typed: Typed) -> Buyer:
    names = ("name", "phone", "email", "country_code", "district", "line1", "short_address", "note")
    country_code = typed["country_code"] or "SA"  # only a Saudi shop invoices businesses
    business = business_from_fields(typed, country_code) if typed["is_business"] else None
    return Buyer(city=city_of(typed), business=business, **{name: typed[name] for name in names})


def choices_of(typed: Typed) -> Choices:
    rate = whole_number(typed["shipping"])
    return Choices(rate, typed["payment"], typed["coupon"], asks_before_pickup=True)


def as_draft(typed: Typed) -> Typed:
    """Return what the cart keeps of a form: no more than each field can hold, and no coupon."""
    draft = {name: typed[name][: LONGEST.get(name, 100)] for name in FIELDS if name != "coupon"}
    language = {"language": get_language() or "ar"}  # for a reminder
    return draft | language if typed["marketing"] else draft


class CityField(NamedTuple):
    """The list of a country's places, and the field for a city that is not in it."""

    options: Markup
    is_other: bool
    other: str


def city_field(country: Country, typed: Typed) -> CityField:
    place = country.find_place(typed["city"])
    # A listed place that is not this country's was chosen before the country was changed.
    is_other = bool(typed["city"]) and not place and not _is_listed(typed["city"])
    options = _options(country.code, place.name if place else "", get_language())
    other = city_of(typed) if is_other else typed["other_city"]
    return CityField(options, is_other or typed["city"] == OTHER_CITY, other)


def _is_listed(city: str) -> bool:
    return any(country.find_place(city) for country in countries().values())


@lru_cache(maxsize=32)
def _options(country_code: str, chosen: str, language: str) -> Markup:
    """Kept for each language, since dozens of places took a third of the page's time."""
    option = Markup('<option value="{}"{}>{}</option>')
    return Markup().join(
        option.format(place.name, " selected" if place.name == chosen else "", place.label)
        for place in countries()[country_code].places
    )
