from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from dallah.shop.orders.models import Order, OrderEvent, Status
from dallah.shop.orders.status import NEXT
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.pricing.totals import total_rows
from dallah.shop.refusal import Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.listing import page_of, search_of, tabs_of
from dallah.web.backoffice.orders.finding import matching

_STEPS = {
    Status.CONFIRMED: gettext_lazy("Confirm the order"),
    Status.SHIPPED: gettext_lazy("Mark as shipped"),
    Status.DELIVERED: gettext_lazy("Mark as delivered"),
}


def order_list(request: StaffRequest) -> TemplateResponse:
    status, tabs = tabs_of(request, {"": _("All"), **dict(Status.choices)})
    search = search_of(request)
    orders = Order.objects.filter(matching(search)).order_by("-pk")
    page = page_of(request, orders.filter(status=status) if status else orders)
    context = {"page": page, "tabs": tabs, "tab": status, "search": search}
    return TemplateResponse(request, "backoffice/orders/list.html", context)


def order_page(request: StaffRequest, order_id: UUID) -> TemplateResponse:
    order = get_object_or_404(Order, pk=order_id)
    happenings = dict(Status.choices) | {
        Status.PENDING: _("Order placed"),
        OrderEvent.PAID: _("Payment received"),
    }
    onward = NEXT[order.status]
    context = {
        "order": order,
        "totals": total_rows(order),
        "timeline": [(event, happenings[event.kind]) for event in order.events.all()],
        "steps": [(to.value, _STEPS[to]) for to in onward if to in _STEPS],
        "can_cancel": Status.CANCELLED in onward,
        "is_due": not order.is_paid and order.status != Status.CANCELLED,
    }
    return TemplateResponse(request, "backoffice/orders/order.html", context)


@require_POST
def move(request: StaffRequest, order_id: UUID) -> HttpResponse:
    order = get_object_or_404(Order, pk=order_id)
    if (to := request.POST.get("to", "")) not in Status.values:
        messages.error(request, _("Choose from the list."))
        return redirect("admin:order", order.pk)
    try:
        move_order(order.pk, Status(to), actor=request.user.email)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The order's status has been updated."))
    return redirect("admin:order", order.pk)


@require_POST
def record_payment(request: StaffRequest, order_id: UUID) -> HttpResponse:
    order = get_object_or_404(Order, pk=order_id)
    try:
        mark_paid(order.pk, actor=request.user.email)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The payment has been recorded."))
    return redirect("admin:order", order.pk)
