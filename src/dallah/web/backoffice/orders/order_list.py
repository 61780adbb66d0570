from django.db.models import Sum
from django.template.response import TemplateResponse

from dallah.shop.cash.filters import BALANCE, reminded
from dallah.shop.orders.models import Order
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.listing import page_of, page_of_found
from dallah.web.backoffice.orders.bulk import choices_for
from dallah.web.backoffice.orders.finding import found_by


def order_list(request: StaffRequest) -> TemplateResponse:
    found = found_by(request)
    orders = Order.objects.annotate(reminded=reminded())
    if found.search:
        page = page_of_found(request, orders, "number", found.wanted)
    else:
        page = page_of(request, orders.filter(found.wanted.condition).order_by("-pk"))
    context: dict[str, object] = {
        "page": page,
        "tabs": found.tabs,
        "tab": found.tab,
        "search": found.search,
        "bulk": choices_for(request.user.role),
    }
    if found.tab in ("cash", "unpaid", "owed"):
        context["sum"] = abs(int(found.orders.aggregate(sum=Sum(BALANCE, default=0))["sum"]))
    return TemplateResponse(request, "backoffice/orders/list.html", context)
