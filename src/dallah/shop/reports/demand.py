"""Order totals and best sellers, invoiced or not.

Cancelled, refused and returned orders are excluded. Best sellers are also less what was refunded.
"""

from typing import NamedTuple

from dallah.shop.catalog.models import Variant
from dallah.shop.orders.models import OrderLine
from dallah.shop.reports.facts import Kind
from dallah.shop.reports.period import Period
from dallah.shop.reports.sums import reading_sums


class OrderTotals(NamedTuple):
    orders: int
    total: int


class BestSeller(NamedTuple):
    name: str
    options: str
    units: int
    total: int


def placed_in(period: Period) -> OrderTotals:
    with reading_sums(period.zone) as sums:
        return OrderTotals(*sums.totals(Kind.PLACED, period).get((), (0, 0)))


def best_sellers(period: Period, count: int) -> list[BestSeller]:
    with reading_sums(period.zone) as sums:
        best = sums.best_sellers(period, count)
    variants = Variant.objects.select_related("product").in_bulk([pk for pk, *_sums in best])
    return [
        BestSeller(*_names(variants.get(pk), pk, period), units, total) for pk, units, total in best
    ]


def _names(variant: Variant | None, variant_id: int, period: Period) -> tuple[str, str]:
    """Return a variant's name and options. One that has been deleted has those of its last sale."""
    if variant:
        return variant.product.label, variant.label
    start, end = period.ids()
    lines = OrderLine.objects.filter(order_id__gte=start, order_id__lt=end, variant_id=variant_id)
    line = lines.order_by("-order_id").first()
    return (line.label, line.options_label) if line else ("", "")
