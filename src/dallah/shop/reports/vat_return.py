"""Sorts a period's sales and credits into the sales lines of the Saudi VAT return."""

from enum import Enum, auto
from typing import NamedTuple

from dallah.shop.reports.facts import Figures, Kind
from dallah.shop.reports.period import Period
from dallah.shop.reports.sales import Sales, summed
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.tally import Amounts, add_to
from dallah.shop.store.vat_reasons import VatReason, vat_category


class Box(Enum):
    STANDARD = auto()
    ZERO_RATED = auto()
    EXPORTS = auto()
    EXEMPT = auto()
    # The return has no line for these two.
    OUT_OF_SCOPE = auto()
    WITHOUT_RATE = auto()  # invoiced while the shop charged no VAT


class BoxFigures(NamedTuple):
    amount: int  # what was invoiced, without VAT
    adjustment: int  # what was credited, without VAT
    vat: int  # after credits


def vat_return_in(period: Period, sales: Sales) -> dict[Box, BoxFigures]:
    """Return every box. `sales` are those of the same period."""
    untaxed: dict[Box, Amounts] = dict.fromkeys(Box, (0, 0))
    with reading_sums(period.zone) as sums:
        for (reason,), amounts in sums.totals(Kind.UNTAXED, period).items():
            add_to(untaxed, _box_of(reason), amounts)
    rated = summed(figures for rate, figures in sales.by_rate.items() if rate)
    unrated = sales.by_rate.get(0, Figures())
    return {box: BoxFigures(sold, credited, 0) for box, (sold, credited) in untaxed.items()} | {
        Box.STANDARD: BoxFigures(rated.taxed, rated.credited_taxed, rated.net_vat),
        Box.WITHOUT_RATE: BoxFigures(unrated.total, unrated.credited, 0),
    }


def _box_of(reason: str) -> Box:
    if reason in (VatReason.EXPORTED_GOODS, VatReason.EXPORTED_SERVICES):
        return Box.EXPORTS
    return {"Z": Box.ZERO_RATED, "E": Box.EXEMPT, "O": Box.OUT_OF_SCOPE}[
        vat_category(False, reason)
    ]
