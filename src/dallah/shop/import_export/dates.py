"""Parses sale start and end dates in imported files."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache

from django.utils.functional import cached_property
from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput
from dallah.shop.text import ascii_digits

_MOMENT = re.compile(
    r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})"
    r"(?:(?P<joint>[ T]+)(\d{1,2}):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?(?P<half>[AP]M|ص|م)?"
    r" ?(?P<zone>Z|[+-]\d\d:?\d\d)?)?",
    re.ASCII,
)


class Dates:
    """Parses one file's dates. Its unambiguous dates decide what `01/02/2027` means."""

    def __init__(self, zone: tzinfo, cells: Iterable[str]) -> None:
        self._zone, self._cells = zone, cells

    @cached_property
    def _day_first(self) -> set[bool]:
        found = filter(None, map(_match, self._cells))
        pairs = ((int(each[1]), int(each[2])) for each in found if len(each[1]) < 3)
        return {first > 12 for first, second in pairs if (first > 12) != (second > 12)}

    def start(self, text: str) -> datetime:
        return self._read(text)[0]

    def end(self, text: str) -> datetime:
        """Parse an end date. A date without a time means the end of that day."""
        moment, timed = self._read(text)
        return moment if timed else moment + timedelta(days=1)

    def _read(self, text: str) -> tuple[datetime, bool]:
        if not (found := _match(text)):
            raise _unclear()
        year, month, day = self._year_month_day(found)
        hour, minute, second = (int(part or 0) for part in found.group(5, 6, 7))
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"] in ("PM", "م"))
        try:
            zone = _zone_at(found["zone"]) if found["zone"] else self._zone
            moment = datetime(year, month, day, hour, minute, second, tzinfo=zone)
        except ValueError:
            raise _unclear() from None
        if not 1970 <= year <= 2200:  # a Hijri year, or one of two digits
            raise _unclear()
        # A workbook's dates all come with "T" and a time, which is midnight for a bare day.
        bare_day = found["joint"] == "T" and not (hour or minute or second or found["zone"])
        return moment, bool(found["joint"]) and not bare_day

    def _year_month_day(self, found: re.Match[str]) -> tuple[int, int, int]:
        first, second, last = map(int, found.group(1, 2, 3))
        if len(found[1]) > 2:
            return first, second, last
        if first != second and max(first, second) <= 12 and len(self._day_first) != 1:
            raise BadInput(
                _("Either number could be the month. Write year-month-day, like 2027-03-25.")
            )
        day_first = first > 12 or (second <= 12 and self._day_first == {True})
        return (last, second, first) if day_first else (last, first, second)


def _unclear() -> BadInput:
    return BadInput(_("Write the date as year-month-day, like 2027-03-25."))


@lru_cache(maxsize=64)
def _zone_at(offset: str) -> tzinfo | None:
    return datetime.strptime(offset, "%z").tzinfo


def _match(text: str) -> re.Match[str] | None:
    return _MOMENT.fullmatch(ascii_digits(text[:50]).upper())
