"""The add-ons sold in a period. As in `sales`, an order counts on the day of its tax point."""

from typing import NamedTuple

from dallah.shop.catalog.chosen_addons import ChosenAddon
from dallah.shop.reports.facts import Kind
from dallah.shop.reports.period import Period
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.tally import Amounts, add_to


class AddonSales(NamedTuple):
    label: str
    units: int
    total: int  # as listed on the orders, before discounts and credits


def addon_sales_in(period: Period) -> list[AddonSales]:
    """Return each add-on and choice by its name, the highest total first. No text is included."""
    by_label: dict[str, Amounts] = {}
    with reading_sums(period.zone) as sums:
        for (name, name_en, choice, choice_en), amounts in sums.totals(Kind.ADDONS, period).items():
            add_to(by_label, ChosenAddon(name, name_en, choice, choice_en, "", 0).label, amounts)
    rows = [AddonSales(label, *amounts) for label, amounts in by_label.items()]
    return sorted(rows, key=lambda row: (-row.total, -row.units, row.label))
