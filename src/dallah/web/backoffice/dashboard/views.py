from django.template.response import TemplateResponse

from dallah.infra.outbox.models import Job
from dallah.shop.catalog.models import LOW_STOCK, Product, Variant
from dallah.shop.orders.models import Order, Status
from dallah.web.backoffice.area import StaffRequest

SHOWN = 6


def home(request: StaffRequest) -> TemplateResponse:
    """The queries are lazy, so the template runs only those that the role may see."""
    waiting = Order.objects.filter(status=Status.PENDING)
    low = Variant.objects.filter(
        product__status=Product.Status.PUBLISHED, stock__quantity__lte=LOW_STOCK
    )
    lowest = low.select_related("product", "stock").order_by("stock__quantity", "pk")
    context = {
        "waiting_count": waiting.count,
        "waiting": waiting.order_by("pk")[:SHOWN],
        "to_ship_count": Order.objects.filter(status=Status.CONFIRMED).count,
        "low_count": low.values("product").distinct().count,
        "lowest": lowest[:SHOWN],
        "dead_count": Job.objects.filter(state=Job.State.DEAD).count,
        "has_products": Product.objects.exists,
    }
    return TemplateResponse(request, "backoffice/dashboard/home.html", context)
