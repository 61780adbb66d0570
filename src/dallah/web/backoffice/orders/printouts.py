"""Packing slips."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from dallah.shop.orders.models import CLOSED, Order, Status
from dallah.shop.orders.parts import parts_left
from dallah.web.backoffice.area import StaffRequest


def packing_slip(request: StaffRequest, order_id: UUID) -> TemplateResponse:
    return packing_slips(request, [get_object_or_404(Order, pk=order_id)])


def packing_slips(request: StaffRequest, orders: Sequence[Order]) -> TemplateResponse:
    prefetch_related_objects(orders, "lines", "credits")
    slips = [
        {
            "order": order,
            # What has been refunded before shipping is not to be packed.
            "parts": [part for part in parts_left(order) if part.line and part.units],
            "cash": order.cash_to_collect,
            "held": order.status in (*CLOSED, Status.AWAITING_PAYMENT),
        }
        for order in orders
    ]
    return TemplateResponse(request, "backoffice/orders/slips.html", {"slips": slips})
