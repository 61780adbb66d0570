"""Finds the products for the rows of best sellers and of offers."""

from collections import Counter
from datetime import timedelta

from django.db.models import Sum
from django.utils import timezone

from dallah.infra.uuid7 import first_uuid7
from dallah.shop.catalog.browse import reduced_product_ids
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.orders.models import CLOSED, Order, OrderLine

COUNTED_PERIOD = timedelta(days=90)
COUNTED_ORDERS = 1000  # so that the cost does not grow with the shop
_MOST_VARIANTS = 500


def best_selling_ids(limit: int) -> list[int]:
    """Return the published products of which recent orders took the most units."""
    start = first_uuid7(timezone.now() - COUNTED_PERIOD)
    recent = Order.objects.filter(pk__gte=start).order_by("-pk").values_list("pk", flat=True)
    start = next(iter(recent[COUNTED_ORDERS - 1 : COUNTED_ORDERS]), start)
    orders = Order.objects.filter(pk__gte=start).exclude(status__in=CLOSED)
    lines = OrderLine.objects.filter(order_id__gte=start, order_id__in=orders.values("pk"))
    sums = lines.values_list("variant_id").annotate(units=Sum("quantity"))
    units = dict(sums.order_by("-units", "variant_id")[:_MOST_VARIANTS])
    variants = Variant.objects.filter(pk__in=units).exclude(product__status=Product.Status.DRAFT)
    sold: Counter[int] = Counter()
    for pk, product_id in variants.order_by("-product_id").values_list("pk", "product_id"):
        sold[product_id] += units[pk]
    return [product_id for product_id, _units in sold.most_common(limit)]


def on_offer_ids(limit: int) -> list[int]:
    """Return the newest published products whose cheapest variant on sale is reduced."""
    return list(reduced_product_ids(cheapest_only=True)[:limit])
