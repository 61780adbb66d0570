"""Every change of a product's stock, newest first."""

from collections import defaultdict

from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from dallah.shop.catalog.models import Product, StockMove
from dallah.shop.orders.models import Order
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.listing import page_of
from dallah.web.backoffice.products.stock import total_stock


def ledger(request: StaffRequest, product_id: int) -> TemplateResponse:
    product = get_object_or_404(Product, pk=product_id)
    variants = list(product.variants.select_related("stock"))
    labels: defaultdict[int | None, str] = defaultdict(lambda: _("An earlier count"))
    for variant in variants:
        labels[variant.stock_id] = "" if product.shared_stock else variant.label
    page = page_of(request, StockMove.objects.filter(item__product_id=product.pk).order_by("-pk"))
    orders = Order.objects.filter(pk__in=[move.order_id for move in page if move.order_id])
    numbers = dict(orders.values_list("pk", "number"))
    rows = [
        {
            "move": move,
            "what": _what(move),
            "change": f"{move.delta:+,}".replace("-", "−"),
            "variant": labels[move.item_id],
            "number": numbers.get(move.order_id) if move.order_id else None,
        }
        for move in page
    ]
    context = {
        "title": _("Stock history"),
        "product": product,
        "stock": total_stock(variants),
        "page": page,
        "rows": rows,
    }
    return TemplateResponse(request, "backoffice/products/ledger.html", context)


def _what(move: StockMove) -> str:
    if move.reason == StockMove.Reason.ORDER and move.delta > 0:
        return _("Taken off an edited order")
    return move.get_reason_display()
