"""Parses phone numbers as people type them, and stores them as E.164."""

import re
from collections.abc import Collection

import phonenumbers
from django.utils.translation import gettext as _

from dallah.shop.geography.countries import Country, countries
from dallah.shop.refusal import BadInput
from dallah.shop.text import bare

_PUNCTUATION = re.compile(r"[\s().\-/\u2010-\u2015\u2212]")


def parse_phone(typed: str, country: Country, *, field: str = "phone") -> str:
    """Return a number as E.164. One without a calling code is read as a number of `country`."""
    digits = _digits_of(typed)
    if number := _valid_number(digits, country):
        return number
    message = _("Check the phone number. It should look like %(example)s.")
    message %= {"example": country.phone_example}
    if any(_valid_number(digits, other) for other in countries().values()):
        message += " " + _("Start another country's number with its calling code.")
    raise BadInput(message, field=field)


def may_be_among(typed: str, phones: Collection[str]) -> bool:
    """False if `parse_phone` cannot give one of these E.164 numbers. It is far quicker."""
    digits = _digits_of(typed)
    return any(digits[-4:] == phone[-4:] for phone in phones)


def _digits_of(typed: str) -> str:
    digits = _PUNCTUATION.sub("", bare(typed))
    # Right-to-left keyboards often leave the plus at the end.
    return f"+{digits[:-1]}" if digits.endswith("+") else digits


def _valid_number(digits: str, country: Country) -> str:
    if not re.fullmatch(r"\+?[0-9]{6,17}", digits):
        return ""
    try:
        number = phonenumbers.parse(digits, country.code)
    except phonenumbers.NumberParseException:
        return ""
    if not phonenumbers.is_valid_number(number):
        return ""
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def format_phone(e164: str) -> str:
    """Format a number as `+966 50 123 4567`, to be shown left to right. Empty stays empty."""
    if not e164:
        return ""
    return phonenumbers.format_number(
        phonenumbers.parse(e164), phonenumbers.PhoneNumberFormat.INTERNATIONAL
    )
