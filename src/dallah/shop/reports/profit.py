"""Profit by source, campaign, coupon, product or city, for the orders placed in a period.

Every grouping sums the same figures of each order, so all have the same total. Four of them come
from the stored sums. Products are read from the orders, since a large catalog's sums would have
nearly a row for each line sold.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from dallah.infra.database.rows import values_among
from dallah.shop.campaigns.models import Spend
from dallah.shop.catalog.models import Variant
from dallah.shop.geography.countries import countries
from dallah.shop.orders.sources import name_key, source_label
from dallah.shop.reports.order_profit import Profit, shares_of, total_of
from dallah.shop.reports.period import Period
from dallah.shop.reports.records import product_records_between
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.tally import Amounts, Key, add_to
from dallah.shop.text import localized


class Grouping(StrEnum):
    SOURCE = "source"
    CAMPAIGN = "campaign"
    COUPON = "coupon"
    PRODUCT = "product"
    CITY = "city"


class ProfitRow(NamedTuple):
    label: str
    figures: Profit
    source: str = ""  # its name, in the grouping by source


# The column of a `Spend` that names its group.
_COLUMN = {Grouping.SOURCE: "source", Grouping.CAMPAIGN: "campaign", Grouping.COUPON: "coupon_code"}


def profit_in(
    period: Period,
    by: Grouping,
    source: str = "",
    *,
    on_orders: Callable[[int], None] = lambda _count: None,
) -> list[ProfitRow]:
    """Return a row for each group, the most profitable first. `source` keeps to that source.

    By product, `on_orders` is told the size of each batch of the `orders_to_read`.
    """
    if by == Grouping.PRODUCT:
        sums = _sum_lines(period, source, on_orders)
    else:
        sums = _sum_orders(period, by, source)
    groups = _products(sums) if by == Grouping.PRODUCT else {k: _group(by, *k) for k in sums}
    rows: dict[Hashable, ProfitRow] = {}

    def add(key: Hashable, label: str, figures: Profit, name: str = "") -> None:
        row = rows.get(key) or ProfitRow(label, Profit(), name if by == Grouping.SOURCE else "")
        rows[key] = row._replace(figures=total_of([row.figures, figures]))

    # The busiest first, so that a group is shown under its commonest spelling.
    for stored, figures in sorted(sums.items(), key=lambda each: (-each[1].delivered, each[0])):
        add(*groups[stored], figures, stored[0])
    for spend in Spend.objects.filter(first_day__lte=period.last, last_day__gte=period.first):
        if source and name_key(spend.source) != name_key(source):
            continue
        figures = Profit(spend=spend.amount_within(period.first, period.last))
        if name := getattr(spend, _COLUMN.get(by, ""), ""):
            add(*_group(by, name), figures, name)
        else:
            add(None, _("Spend that belongs to no row"), figures)
    return sorted(rows.values(), key=lambda row: (-row.figures.after_spend, row.label))


def orders_to_read(by_source: Iterable[ProfitRow]) -> int:
    """Given a period's rows for all sources, count the orders that its profit by product reads."""
    whole = total_of(row.figures for row in by_source)
    return whole.delivered + whole.refused + whole.on_way


def only_source(by_source: Iterable[ProfitRow], source: str) -> list[ProfitRow]:
    """Given a period's rows for all sources, return what `profit_in` would for this `source`."""
    return [row for row in by_source if not source or name_key(row.source) == name_key(source)]


def _sum_orders(period: Period, by: Grouping, source: str) -> dict[Key, Profit]:
    """Sum the figures by the values as they are stored, whose spellings may still differ."""
    found: dict[Key, Amounts] = {}
    wanted = name_key(source)
    with reading_sums(period.zone) as sums:
        for key, amounts in sums.totals(f"profit_by_{by}", period).items():
            if not source or name_key(key[0]) == wanted:
                add_to(found, key[1:] or key, amounts)
    return {key: Profit(*amounts) for key, amounts in found.items()}


def _sum_lines(period: Period, source: str, on_orders: Callable[[int], None]) -> dict[Key, Profit]:
    """Sum the lines' shares by their variant and its names."""
    sums: dict[Key, Profit] = {}
    wanted = name_key(source)
    for batch in product_records_between(*period.ids()):
        found: defaultdict[Key, list[Profit]] = defaultdict(list)
        for record in batch:
            if not source or name_key(record.order.source) == wanted:
                for line, share in zip(record.lines, shares_of(record), strict=True):
                    found[line.variant_id, line.name, line.name_en].append(share)
        for key, figures in found.items():
            sums[key] = total_of([sums.get(key, Profit()), *figures])
        on_orders(len(batch))
    return sums


def _group(by: Grouping, name: str, country_code: str = "") -> tuple[Hashable, str]:
    """Return the key that all spellings of a group share, and its label."""
    if not name:
        unnamed = {
            Grouping.SOURCE: _("Direct or unknown"),
            Grouping.CAMPAIGN: _("No campaign"),
            Grouping.COUPON: _("No coupon"),
            Grouping.CITY: _("No city"),
        }
        return "", unnamed[by]
    if by == Grouping.COUPON:
        return name, name
    if by == Grouping.CITY:
        place = countries()[country_code].find_place(name)
        return (country_code, name_key(name)), place.label if place else name
    return name_key(name), source_label(name) if by == Grouping.SOURCE else name


def _products(sums: dict[tuple[Any, ...], Profit]) -> dict[tuple[Any, ...], tuple[Hashable, str]]:
    """Join a product's variants. Those that have been deleted are joined by their name."""
    product_of = dict(values_among(Variant, "id", {key[0] for key in sums}, "id", "product_id"))
    by_name = {name: product_of[pk] for pk, name, _name_en in sums if pk in product_of}
    return {
        (pk, name, name_en): (
            product_of.get(pk) or by_name.get(name, name),
            localized(name, name_en),
        )
        for pk, name, name_en in sums
    }
