"""Sales and VAT. An order counts on the day of its tax point, and a credit on its own day."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from dallah.shop.reports.facts import Figures, Kind
from dallah.shop.reports.period import Period, Step
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.tally import Amounts, add_to


@dataclass(frozen=True)
class Sales:
    by_step: dict[date, Figures]  # every day or month, oldest first
    by_rate: dict[int, Figures]  # highest first

    @property
    def whole(self) -> Figures:
        return summed(self.by_rate.values())


def summed(figures: Iterable[Figures]) -> Figures:
    return Figures(*map(sum, zip(*figures, strict=True)))


def sales_in(period: Period, step: Step) -> Sales:
    by_step: dict[date, Amounts] = {}
    by_rate: dict[int, Amounts] = {}
    with reading_sums(period.zone) as sums:
        for when, (rate,), amounts in sums.by_step(Kind.SALES, period, step):
            add_to(by_step, when, amounts)
            add_to(by_rate, rate, amounts)
    return Sales(
        {when: Figures(*by_step.get(when, ())) for when in period.steps(step)},
        {rate: Figures(*by_rate[rate]) for rate in sorted(by_rate, reverse=True)},
    )
