"""Promoting a region, so that it gives out nothing that the lost one may have given."""

from datetime import timedelta
from typing import NamedTuple

from django.db import connection
from django.db.models import Max
from django.utils import timezone

from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.infra.region.promotion import promoted
from dallah.infra.region.state import Region
from dallah.infra.uuid7 import first_uuid7
from dallah.shop.invoices.models import Counter, Invoice, InvoiceNumber
from dallah.shop.invoices.numbers import SET_ASIDE, set_numbers_aside
from dallah.shop.orders.models import FIRST_NUMBER, Order, OrderKey

LEAST_SKIPPED = 100

# Every table's, since an order that is copied back names customers and stock by their ids.
_SKIP_IDS = """
SELECT setval(oid, nextval(oid) + %s - 1) FROM pg_class
WHERE relkind = 'S' AND relnamespace = current_schema()::regnamespace
"""


class Skips(NamedTuple):
    orders: int
    invoices: int


class Numbers(NamedTuple):
    last_order: int | None
    last_invoice: int | None


def last_numbers() -> Numbers:
    key = OrderKey.objects.aggregate(last=Max("pk"))["last"]
    invoice = Counter.objects.values_list("last", flat=True).first()
    return Numbers(key and FIRST_NUMBER - 1 + key, invoice or None)


def usual_skips(region: Region) -> Skips:
    """As many as were given in the last day that was copied, if any can have been lost."""
    if region.name == "home":
        return Skips(0, 0)
    since = (region.copied_until or timezone.now()) - timedelta(days=1)
    orders = max(LEAST_SKIPPED, Order.objects.filter(pk__gte=first_uuid7(since)).count())
    if region.synchronous:  # a gap in order numbers costs nothing, and one in invoices does
        return Skips(orders, 0)
    return Skips(orders, max(LEAST_SKIPPED, Invoice.objects.filter(issued_at__gte=since).count()))


def promote(region: Region, skips: Skips) -> tuple[Numbers, range]:
    """The last numbers that had been copied, and the invoice numbers that are set aside."""
    with promoted(region):
        copied = last_numbers()
        if skips.orders:
            with connection.cursor() as cursor:
                cursor.execute(_SKIP_IDS, [skips.orders])
        aside = set_numbers_aside(skips.invoices)
        purge([EVERYTHING])
    return copied, aside


def ranges_set_aside() -> list[tuple[int, int]]:
    """The first and last of each run of invoice numbers that no document here has."""
    runs: list[tuple[int, int]] = []
    aside = InvoiceNumber.objects.filter(order_id=SET_ASIDE).order_by("number")
    for number in aside.values_list("number", flat=True).iterator():
        follows = runs and runs[-1][1] == number - 1
        runs.append((runs.pop()[0] if follows else number, number))
    return runs
