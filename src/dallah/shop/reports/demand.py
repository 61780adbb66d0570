"""What was ordered, whether or not it has been invoiced yet. Closed orders do not count."""

from typing import NamedTuple

from django.db.models import Count, F, Max, Sum

from dallah.shop.orders.models import CLOSED, Order, OrderLine
from dallah.shop.reports.period import Period
from dallah.shop.text import localized


class Placed(NamedTuple):
    orders: int
    total: int


class BestSeller(NamedTuple):
    name: str
    options: str
    units: int
    total: int


def placed_in(period: Period) -> Placed:
    start, end = period.ids()
    orders = Order.objects.filter(pk__gte=start, pk__lt=end).exclude(status__in=CLOSED)
    return Placed(**orders.aggregate(orders=Count("*"), total=Sum("total", default=0)))


def best_sellers(period: Period, count: int) -> list[BestSeller]:
    start, end = period.ids()
    texts = ("name", "name_en", "options", "options_en")
    rows = (
        OrderLine.objects.filter(order_id__gte=start, order_id__lt=end)
        .exclude(order__status__in=CLOSED)
        .values("variant_id")
        .annotate(*map(Max, texts), units=Sum("quantity"), sum=Sum(F("total") - F("discount")))
        .order_by("-units", "-sum", "variant_id")
    )
    return [
        BestSeller(
            localized(row["name__max"], row["name_en__max"]),
            localized(row["options__max"], row["options_en__max"]),
            row["units"],
            row["sum"],
        )
        for row in rows[:count]
    ]
