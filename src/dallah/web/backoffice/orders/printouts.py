"""Packing slips and the courier's sheet."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse

from dallah.infra.spreadsheets.csv_writer import csv_bytes
from dallah.shop.cash.models import CourierSheet
from dallah.shop.cash.sheet_export import courier_rows
from dallah.shop.orders.models import CLOSED, Order, Status
from dallah.shop.orders.parts import parts_left
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import CSV, dated_name
from dallah.web.responses.downloads import download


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


def courier_sheet(sheet: CourierSheet) -> HttpResponse:
    return download(csv_bytes(courier_rows(sheet)), dated_name(f"courier-{sheet.pk}"), CSV)
