"""Parses phone numbers as people type them, and stores them as E.164."""

import re
from collections.abc import Collection
from functools import cache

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
    number = _usual_number(digits, country)
    if not (number and phonenumbers.is_valid_number(number)):
        try:
            number = phonenumbers.parse(digits, country.code)
        except phonenumbers.NumberParseException:
            return ""
        if not phonenumbers.is_valid_number(number):
            return ""
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _usual_number(digits: str, country: Country) -> phonenumbers.PhoneNumber | None:
    """Read a number that is written the national way, for a fraction of what `parse` costs."""
    trunk_prefix = phonenumbers.ndd_prefix_for_region(country.code, True) or ""
    national = digits.removeprefix(trunk_prefix)
    if national[0] in "+0" or not digits.startswith(trunk_prefix):
        return None
    calling_code = phonenumbers.country_code_for_region(country.code)
    return phonenumbers.PhoneNumber(calling_code, int(national))


def format_phone(e164: str) -> str:
    """Format a number as `+966 50 123 4567`, to be shown left to right. Empty stays empty."""
    if not e164:
        return ""
    if split := _own_e164().fullmatch(e164):
        number = phonenumbers.PhoneNumber(int(split[1]), int(split[2]))
    else:
        number = phonenumbers.parse(e164)
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)


@cache
def _own_e164() -> re.Pattern[str]:
    """Match a number of one of the shop's countries, which then needs no `parse`."""
    codes = "|".join(str(phonenumbers.country_code_for_region(code)) for code in countries())
    return re.compile(rf"\+({codes})([1-9][0-9]{{6,11}})")
