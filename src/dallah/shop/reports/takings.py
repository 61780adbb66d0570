"""Payments received and refunded, by payment method."""

from typing import NamedTuple

from dallah.shop.payments.methods import payment_label
from dallah.shop.payments.models import KEPT_BY_COURIER
from dallah.shop.reports.facts import Kind
from dallah.shop.reports.period import Period
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.tally import Amounts, add_to
from dallah.shop.text import localized


class Takings(NamedTuple):
    method: str  # in the active language
    received: int
    refunded: int

    @property
    def net(self) -> int:
        return self.received - self.refunded


def takings_in(period: Period) -> list[Takings]:
    """Return the totals by method, largest first.

    A refund counts once it has succeeded, on the day that it was requested. Cash that a courier has
    kept counts as both received and refunded.
    """
    by_label: dict[str, Amounts] = {}
    with reading_sums(period.zone) as sums:
        for (method, name, name_en), amounts in sums.totals(Kind.TAKINGS, period).items():
            label = payment_label(method, localized(name, name_en))
            add_to(by_label, label, (amounts[0],) * 2 if method == KEPT_BY_COURIER else amounts)
    rows = (Takings(label, *amounts) for label, amounts in by_label.items())
    return sorted(rows, key=lambda row: (-row.received, row.method))
