"""Validates the buyer's details and address, for both the checkout form and the API."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import partial

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.functional import Promise
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.checkout.business import BadBusiness, read_business
from dallah.shop.geography.countries import Country
from dallah.shop.geography.phones import parse_phone
from dallah.shop.geography.short_address import read_short_address
from dallah.shop.orders.models import Business
from dallah.shop.refusal import BadFields, BadInput
from dallah.shop.text import one_line

LONGEST = {"name": 100, "email": 254, "city": 100, "district": 100, "line1": 200, "note": 500}
LONGEST["short_address"] = 300  # people paste their whole address
_NO_NAME = gettext_lazy("Enter your name.")
_NO_STREET = gettext_lazy("Enter the street and the building.")


@dataclass(frozen=True)
class Buyer:
    name: str
    phone: str
    country_code: str
    city: str
    line1: str
    email: str = ""
    district: str = ""
    short_address: str = ""
    note: str = ""
    business: Business | None = None


TEXT_FIELDS = tuple(field.name for field in fields(Buyer) if field.name != "business")


class BadDetails(BadFields):
    """Invalid buyer details."""


def country_of(code: str, served: Sequence[Country]) -> Country:
    for country in served:
        if country.code == code.strip().upper():
            return country
    names = _(", ").join(country.label for country in served)
    message = _("This shop delivers within %(country)s only.") % {"country": names}
    raise BadDetails({"country_code": message})


def validate_buyer(
    typed: Buyer,
    country: Country,
    *,
    needs_address: bool = True,
    needs_district: bool = False,
    needs_short_address: bool = False,
    seller_number: str = "",
) -> Buyer:
    """Return the normalised details, or raise `BadDetails`.

    `seller_number` is the shop's VAT number, which a business may not give as its own.
    """
    readers: dict[str, Callable[[str], str]] = {
        "name": lambda text: _required(text, _NO_NAME),
        "phone": lambda text: parse_phone(text, country),
        "email": _email,
        "country_code": lambda text: country.code,
        "city": lambda text: _city(text, country),
        "line1": lambda text: _required(text, _NO_STREET),
        "short_address": lambda text: "",
    }
    if country.has_short_address:
        readers["short_address"] = partial(read_short_address, required=needs_short_address)
    if needs_district:
        readers["district"] = _district
    if not needs_address:
        readers |= dict.fromkeys(("city", "district", "line1", "short_address"), lambda text: "")
    values, errors = {}, {}
    for name in TEXT_FIELDS:
        text, longest = one_line(getattr(typed, name)), LONGEST.get(name, 100)
        try:
            if len(text) > longest:
                raise BadInput(_("Shorten this to %(most)s characters.") % {"most": longest})
            values[name] = readers.get(name, str)(text)
        except BadInput as refusal:
            errors[name] = str(refusal)
    try:
        business = read_business(typed.business, country, seller_number) if typed.business else None
    except BadBusiness as refusal:
        errors |= refusal.errors
    if errors:
        raise BadDetails(errors)
    return Buyer(**values, business=business)


def _required(text: str, message: Promise | str) -> str:
    if not any(character.isalnum() for character in text):
        raise BadInput(str(message))
    return text


def is_mailable(email: str) -> bool:
    try:
        validate_email(email)
        email.rpartition("@")[2].encode("idna")
        email.rpartition("@")[0].encode("ascii")
    except (ValidationError, UnicodeError):
        return False
    return True


def _email(text: str) -> str:
    if text and not is_mailable(text):
        raise BadInput(_("Check the email address, or leave it empty."))
    return text


def _city(text: str, country: Country) -> str:
    if place := country.find_place(text):
        return place.name
    if country.divided_by == "city":
        return _required(text, _("Choose your city, or type its name."))
    names = _(", ").join(place.label for place in country.places)
    raise BadInput(_("Choose one of these: %(places)s.") % {"places": names})


def _district(text: str) -> str:
    if not text:
        raise BadInput(_("Enter your district."))
    return text
