"""Reads the cells that customers and orders share: who someone is, and where they live."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from functools import cache, lru_cache
from typing import TypeVar
from zoneinfo import ZoneInfo, available_timezones

from babel import Locale
from django.utils.translation import gettext as _

from dallah.shop.checkout.buyer import LONGEST
from dallah.shop.customers.contact_addresses import ContactAddress
from dallah.shop.customers.models import Source
from dallah.shop.customers.passwords import read_email
from dallah.shop.geography.countries import Country, countries
from dallah.shop.geography.phones import parse_phone
from dallah.shop.history.headers import ZONE_IN_HEADER
from dallah.shop.history.records import CustomerRecord
from dallah.shop.import_export.dates import Dates
from dallah.shop.import_export.records import BadRow, Note, excerpt
from dallah.shop.import_export.sheet import Row, Sheet, header_key
from dallah.shop.import_export.table import Line
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line

T = TypeVar("T")

LONGEST_NOTE = 5000
_DATES = (
    *("date", "changed_at", "created_at"),
    *("email_consent_at", "sms_consent_at", "whatsapp_consent_at"),
)
_NULLS = {"\\N", "NULL", "null", "-"}  # how database exports write an empty cell
_GUARD = re.compile(r"^'(?=[0-9=+@#-])")  # the apostrophe that stops Excel from converting a cell
_SHORTEST_INTERNATIONAL = 11  # digits. A shorter number without a + is taken for a national one


class Cells:
    """Reads one file. A cell that a record can do without is left out with a warning."""

    def __init__(self, sheet: Sheet, source: Source, zone: tzinfo, country: Country) -> None:
        self.sheet, self.source, self._country = sheet, source, country
        for name in sheet.names:
            if (named := ZONE_IN_HEADER.search(name[:200])) and named[1] in available_timezones():
                zone = ZoneInfo(named[1])
        self.dates = Dates(zone, sheet.cells(*_DATES))
        self.warnings: list[Note] = []  # of the record that is being read

    def row_at(self, offset: int) -> Row:
        return self.row(self.sheet.lines.at(offset))

    def row(self, line: Line) -> Row:
        row = self.sheet.row(line)
        if not _NULLS.isdisjoint(row.values()):
            row.update({field: "" for field, text in row.items() if text in _NULLS})
        return row

    def optional(self, row: Row, read: Callable[[], T | None]) -> T | None:
        try:
            return read()
        except BadRow as fault:
            self.warn(row, _("%(why)s The cell was left out.") % {"why": fault})
            return None

    def warn(self, row: Row, reason: str) -> None:
        self.warnings.append(Note(row.number, reason))

    def text(self, row: Row, field: str, longest: int) -> str:
        """The cell on one line."""
        text = row.get(field)
        return self.shortened(row, one_line(_unguarded(text)), longest) if text else ""

    def note(self, row: Row) -> str:
        return self.shortened(row, _unguarded(row["note"]), LONGEST_NOTE)

    def shortened(self, row: Row, text: str, longest: int) -> str:
        if len(text) > longest:
            facts = {"text": excerpt(text), "most": longest}
            self.warn(row, _("“%(text)s” was cut to %(most)s characters.") % facts)
        return text[:longest].rstrip()

    def moment(self, row: Row, field: str) -> datetime | None:
        if not row.get(field):
            return None
        return self.optional(row, lambda: row.read(field, self.dates.start))

    def person(self, row: Row) -> CustomerRecord:
        """Start a record, with the row's name, email, phone and addresses."""
        shipping, billing = self.address(row, ""), self.address(row, "billing_")
        name = self._name(row, "name") or " ".join(
            filter(None, (self._name(row, "first_name"), self._name(row, "last_name")))
        )
        name = self.shortened(row, name, LONGEST["name"])
        own_phone = self._phone(row, "phone", billing["country"], shipping["country"])
        record = CustomerRecord(
            row.number,
            name=name or billing["name"] or shipping["name"],
            email=self.optional(row, lambda: row.read("email", _email)) or "",
            phone=own_phone or billing["phone"] or shipping["phone"],
            is_own_phone=bool(own_phone),
            warnings=self.warnings,
        )
        record.addresses = [
            address
            for address in (shipping, billing)
            if address["line1"] or address["city"] or address["short_address"]
        ]
        if len(record.addresses) == 2 and shipping == billing:
            record.addresses.pop()
        return record

    def address(self, row: Row, prefix: str) -> ContactAddress:
        def text(field: str, longest: int = 100) -> str:
            return self.text(row, prefix + field, longest) if prefix + field in row else ""

        country = _country_code(text("country")) or self._country.code
        return ContactAddress(
            name=self._name(row, f"{prefix}address_name"),
            phone=self._phone(row, f"{prefix}address_phone", country),
            company=text("company"),
            line1=text("address", 300),
            line2=text("address2", 300),
            district=text("district"),
            city=text("city"),
            region=text("region"),
            postal_code=text("postal_code"),
            country=country,
            short_address=text("short_address"),
        )

    def _name(self, row: Row, field: str) -> str:
        if not row.get(field):
            return ""
        name = _unguarded(self.optional(row, lambda: row.name(field)) or "")
        return self.shortened(row, name, LONGEST["name"])

    def _phone(self, row: Row, field: str, *places: str) -> str:
        def read() -> str | None:
            home, code = self._country.code, row.code(field)
            abroad = tuple(place for place in places if place != home)
            return code and row.read(field, lambda _text: _phone(code, abroad, home))

        return (self.optional(row, read) or "") if row.get(field) else ""


def _unguarded(text: str) -> str:
    return _GUARD.sub("", text) if text.startswith("'") else text


def _email(text: str) -> str:
    return read_email(_unguarded(text))


@lru_cache(maxsize=2**15)  # a row often has one number three times, and buyers come back
def _phone(typed: str, abroad: tuple[str, ...], home: str) -> str:
    """Read a number as one of the address's country, or of the shop's, or with its own code."""
    country = countries()[home]
    typed = typed.removesuffix(".0")  # which a column of numbers with gaps is often given
    for code in dict.fromkeys([*abroad, home]):
        with suppress(BadInput):
            return parse_phone(typed, country if code == home else replace(country, code=code))
    is_long = sum(map(str.isdigit, typed)) >= _SHORTEST_INTERNATIONAL
    return parse_phone(f"+{typed.removeprefix('00')}" if is_long else typed, country)


def _country_code(written: str) -> str:
    """Return the ISO code of a country, or else its name as it was written."""
    return _country_codes().get(header_key(written), written) if written else ""


@cache
def _country_codes() -> dict[str, str]:
    names = [
        (name, code)
        for language in ("en", "ar")
        for code, name in Locale(language).territories.items()
        if code.isalpha()
    ]
    names += [(name, c.code) for c in countries().values() for name in (c.name, c.name_en)]
    names += [("KSA", "SA"), ("UAE", "AE"), ("USA", "US"), *((code, code) for _name, code in names)]
    return {header_key(name): code for name, code in names}
