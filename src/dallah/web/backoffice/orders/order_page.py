from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dallah.infra.public_url import public_url
from dallah.shop.cash.blocking import block_phone, is_blocked, unblock_phone
from dallah.shop.orders.archived import archived_month_of
from dallah.shop.orders.models import Order, OrderEvent, Status
from dallah.shop.orders.parts import parts_left
from dallah.shop.pricing.totals import total_rows
from dallah.shop.refusal import Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.orders.chat import whatsapp_link
from dallah.web.backoffice.orders.steps.views import STEPS
from dallah.web.backoffice.orders.timeline import money_of, timeline_of


def order_page(request: StaffRequest, order_id: UUID) -> HttpResponse:
    related = ("lines", "events", "credits", "payments", "refunds")
    order = Order.objects.prefetch_related(*related).filter(pk=order_id).first()
    if order is None:
        return _not_here(request, order_id)
    kinds = [event.kind for event in order.events.all()]
    to_call = order.status == Status.PENDING and OrderEvent.REMINDED in kinds
    context = {
        "order": order,
        "parts": [part for part in parts_left(order) if part.line],
        "totals": total_rows(order),
        "money": money_of(order),
        "timeline": timeline_of(order),
        "steps": [step for step in STEPS if step.is_offered(order, request.user.role)],
        "to_call": to_call,
        "is_short": _is_short(order),
        "blocked": is_blocked(order.phone),
        "link": public_url() + order.path,
        "whatsapp": whatsapp_link(order, request.store),
    }
    return TemplateResponse(request, "backoffice/orders/order.html", context)


def _not_here(request: StaffRequest, order_id: UUID) -> HttpResponse:
    if not (month := archived_month_of(order_id)):
        raise Http404
    said = _("The orders of %(month)s are archived. Whoever runs your server can bring them back.")
    messages.error(request, said % {"month": f"\u2066{month}\u2069"})
    return redirect("admin:orders")


def _is_short(order: Order) -> bool:
    """Cash has been handed in since the delivery, but not all. A deposit does not count."""
    if not (order.is_cod and order.due and order.status == Status.DELIVERED):
        return False
    deliveries = [each.created_at for each in order.events.all() if each.kind == Status.DELIVERED]
    return any(paid.created_at >= at for paid in order.payments.all() for at in deliveries)


@require_POST
def block(request: StaffRequest, order_id: UUID) -> HttpResponse:
    order = get_object_or_404(Order, pk=order_id)
    try:
        if "unblock" in request.POST:
            unblock_phone(order.phone)
            done = _("The phone has been unblocked.")
        else:
            reason = _("Order %(number)s") % {"number": order.number}
            block_phone(order.phone, request.store.country, reason)
            done = _("The phone has been blocked from cash on delivery.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, done)
    return redirect("admin:order", order.pk)
