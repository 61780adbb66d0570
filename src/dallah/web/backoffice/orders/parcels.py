"""Books the ticked orders, shows how their bookings are going, and prints their labels."""

import re
from collections.abc import Iterable, Iterator
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from dallah.shop.accounts.roles import Right
from dallah.shop.order_batches.actions import Item
from dallah.shop.order_batches.batches import MOST_IN_A_REQUEST, start_batch
from dallah.shop.order_batches.models import Action
from dallah.shop.orders.models import Order
from dallah.shop.refusal import Conflict, Refusal
from dallah.shop.shipments.accounts import enabled_carriers
from dallah.shop.shipments.booking import (
    MOST_BOXES,
    MOST_GRAMS,
    cancel_booking,
    check_can_book,
)
from dallah.shop.shipments.labels import merge_pdfs
from dallah.shop.shipments.models import UNBOOKED, Shipment, State
from dallah.shop.shipments.parcels import estimated_grams, lacks_weights
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.carriers.views import test_of
from dallah.web.backoffice.exports.base import Export
from dallah.web.backoffice.exports.views import send_or_prepare
from dallah.web.backoffice.forms.base import Form, form_page, submitted
from dallah.web.backoffice.forms.editing import digest
from dallah.web.backoffice.forms.fields import QuantityField
from dallah.web.backoffice.orders.bulk import MOST_ORDERS, apply_now
from dallah.web.backoffice.orders.parcel_rows import ParcelRow, parcel_rows

MOST_MERGED_IN_A_REQUEST = 5  # labels
_RELATED = ("lines", "credits", "shipments")


class BookingForm(Form):
    carrier = forms.ChoiceField(label=gettext_lazy("Carrier"))
    off_sheet = forms.BooleanField(
        label=gettext_lazy("Book those on a courier's sheet too: that courier does not have them"),
        required=False,
    )

    def __init__(self, store: Store, orders: list[Order], **bound: Any) -> None:
        super().__init__(store, **bound)
        self.orders, self.carriers = orders, enabled_carriers()
        self.set_choices("carrier", [(each.code, each.label) for each in self.carriers])
        if not any(order.sheet_number for order in orders):
            del self.fields["off_sheet"]
        for order in orders:
            self.fields[f"grams_{order.number}"] = QuantityField(
                label=_("Weight in grams"), least=1, most=MOST_GRAMS, initial=estimated_grams(order)
            )
            self.fields[f"boxes_{order.number}"] = QuantityField(
                label=_("Boxes"), least=1, most=MOST_BOXES, initial=1
            )

    def rows(self) -> list[tuple[Order, bool, forms.BoundField, forms.BoundField]]:
        return [
            (each, lacks_weights(each), self[f"grams_{each.number}"], self[f"boxes_{each.number}"])
            for each in self.orders
        ]

    def items(self) -> list[Item]:
        typed = self.cleaned_data
        shared = {"code": typed["carrier"], "off_sheet": typed.get("off_sheet", False)}
        return [
            (str(each.pk), shared | {n: typed[f"{n}_{each.number}"] for n in ("grams", "boxes")})
            for each in self.orders
        ]


def book(request: StaffRequest) -> HttpResponse:
    named, fit, unfit = _named_orders(request), [], []
    for order in named:
        if request.method == "POST" and f"grams_{order.number}" in request.POST:
            fit.append(order)  # if it has changed since the page was shown, the use case says so
            continue
        try:
            check_can_book(order, off_sheet=True)
        except Refusal as refusal:
            unfit.append((order, str(refusal)))
        else:
            fit += [order] if request.method != "POST" else []
    form = BookingForm(request.store, fit, **submitted(request))
    if form.is_valid():
        items, parcels = form.items(), _url("orders_parcels", named)
        if len(items) > MOST_IN_A_REQUEST:
            batch = start_batch(Action.BOOK, items, request.user, back=parcels)
            return redirect("admin:order_batch", batch.pk)
        apply_now(request, Action.BOOK, fit, items)
        return redirect(parcels)
    return form_page(
        request,
        "backoffice/carriers/book.html",
        form,
        title=_("Book with a carrier"),
        unfit=unfit,
        carriers=[(carrier, test_of(carrier)) for carrier in form.carriers],
    )


def parcel_list(request: StaffRequest) -> HttpResponse:
    """Shows the named orders' parcels, or else those that wait for the carrier or for staff."""
    rows = _latest_rows(request)
    printable = [row.order for row in rows if row.has_label]
    failed = [row.order for row in rows if row.shipment.state == State.FAILED]
    busy = sum(row.is_busy for row in rows)
    context = {
        "title": _("Parcels"),
        "rows": rows,
        "busy": busy,
        "done": len(rows) - busy,
        "printable": len(printable),
        "labels_url": _url("orders_labels", printable),
        "retry_url": _url("orders_book", failed) if failed else "",
    }
    response = TemplateResponse(request, "backoffice/carriers/parcels.html", context)
    if busy:
        response["Refresh"] = "3"
    return response


class Labels(Export):
    """One PDF of the named orders' labels. None is left out silently."""

    title = gettext_lazy("Print the labels")
    needs = Right.HANDLE_ORDERS
    is_urgent = is_inline = True

    def __init__(self, request: StaffRequest) -> None:
        super().__init__(request)
        self.name, self.content_type = "labels.pdf", "application/pdf"
        orders = _named_orders(request)
        self._rows = [row for order in orders for row in parcel_rows(order)[:1] if row.has_label]
        ready = {row.order.number for row in self._rows}
        if numbers := _(", ").join(str(n.number) for n in orders if n.number not in ready):
            said = _("These orders have no label that is fit to print: %(numbers)s.")
            raise Conflict(said % {"numbers": numbers})
        if not orders:
            raise Conflict(_("There are no orders here."))
        self.version = digest([row.shipment.reference for row in self._rows])

    def is_small(self) -> bool:
        return len(self._rows) <= MOST_MERGED_IN_A_REQUEST

    def start(self) -> Iterator[bytes]:
        self.total = len(self._rows)
        return iter([merge_pdfs(self._files())])

    def _files(self) -> Iterator[bytes | memoryview]:
        for row in self._rows:
            yield row.shipment.label or b""
            self.advance(1)


def labels(request: StaffRequest) -> HttpResponseBase:
    try:
        return send_or_prepare(Labels(request))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(_url("orders_parcels", _named_orders(request)))


@require_POST
def unbook(request: StaffRequest, order_id: UUID) -> HttpResponse:
    if not re.fullmatch("[0-9]{1,4}", position := request.POST.get("position", "")):
        raise Http404
    shipment = get_object_or_404(Shipment, order_id=order_id, position=position)
    try:
        force = "force" in request.POST
        cancel_booking(order_id, shipment.position, actor=request.user.email, force=force)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, _("The booking is being cancelled. Throw its label away."))
    return redirect("admin:order", order_id)


def _named_orders(request: StaffRequest) -> list[Order]:
    numbers = [each for each in request.GET.getlist("n") if re.fullmatch("[0-9]{1,18}", each)]
    named = Order.objects.filter(number__in=numbers[:MOST_ORDERS])
    return list(named.prefetch_related(*_RELATED).order_by("number"))


def _latest_rows(request: StaffRequest) -> list[ParcelRow]:
    if "n" in request.GET:
        orders = _named_orders(request)
    else:
        waiting = Q(state__in=(*UNBOOKED, State.BOOKED)) | ~Q(problem="")
        found = Shipment.objects.filter(waiting, check_at__isnull=False).order_by("-order_id")
        ids = list(found.values_list("order_id", flat=True)[:MOST_ORDERS])
        orders = list(Order.objects.filter(pk__in=ids).prefetch_related(*_RELATED).order_by("pk"))
    return [row for order in orders for row in parcel_rows(order)[:1]]


def _url(route: str, orders: Iterable[Order]) -> str:
    return reverse(f"admin:{route}", query={"n": [order.number for order in orders]})
