"""Where the bars and lines of the sales chart go, in percent of its box."""

from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

from babel.dates import format_date
from django.utils.translation import get_language, get_language_bidi

from dallah.shop.money import decimals

_GUTTER = 13  # for the scale's numbers
_TOP, _HEIGHT = 4, 84  # the dates go below
_LABEL_EVERY = 7


class Bar(NamedTuple):
    day: str
    amount: int
    x: str
    y: str
    width: str
    height: str
    label_x: str  # empty if its date is not written under it


class Level(NamedTuple):
    label: str
    y: str


class Chart(NamedTuple):
    bars: list[Bar]
    levels: list[Level]
    scale_x: str
    start_x: str
    end_x: str


def chart_of(amounts: Mapping[date, int], currency: str) -> Chart:
    """Time runs the way that the language reads. A day with more credits than sales hangs down."""
    unit = 10 ** decimals(currency)
    least, most = min(0, *amounts.values()), max(unit, *amounts.values())
    gap = _round_gap((most - least) / unit) * unit
    low, high = least // gap * gap, -(-most // gap) * gap
    slot = (100 - _GUTTER) / len(amounts)

    def x(along: float, width: float = 0) -> str:
        return _percent(100 - along - width if get_language_bidi() else along)

    def y(amount: int) -> str:
        return _percent(_TOP + _HEIGHT * (high - amount) / (high - low))

    bars = [
        Bar(
            day=format_date(day, "d MMM", locale=get_language()),
            amount=amount,
            x=x(_GUTTER + slot * (n + 0.15), slot * 0.7),
            y=y(max(amount, 0)),
            width=_percent(slot * 0.7),
            height=_percent(_HEIGHT * abs(amount) / (high - low)),
            label_x=x(_GUTTER + slot * (n + 0.5)) if n % _LABEL_EVERY == 4 else "",
        )
        for n, (day, amount) in enumerate(amounts.items())
    ]
    levels = [Level(f"\u200e{at // unit:,}", y(at)) for at in range(low, high + 1, gap)]
    return Chart(bars, levels, scale_x=x(0), start_x=x(_GUTTER), end_x=x(100))


def _round_gap(span: float) -> int:
    """1, 2 or 5 times a power of ten, such that four of them cover `span`."""
    gaps: list[int] = [digit * 10**power for power in range(19) for digit in (1, 2, 5)]
    return next(gap for gap in gaps if 4 * gap >= span)


def _percent(number: float) -> str:
    return f"{number:.2f}%"
