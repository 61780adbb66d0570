"""The actions on ticked orders. A job carries out those that change more than a few."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import prefetch_related_objects
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from dallah.shop.accounts.roles import Right, may
from dallah.shop.cash.sheet_export import make_sheet, reason_not_to_send
from dallah.shop.order_batches.actions import Item, apply_action
from dallah.shop.order_batches.batches import MOST_IN_A_REQUEST, start_batch
from dallah.shop.order_batches.models import Action
from dallah.shop.orders.models import Order
from dallah.web.backoffice import errors
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.cash.courier import courier_sheet
from dallah.web.backoffice.orders.printouts import packing_slips

MOST_ORDERS = 100


class Choice(NamedTuple):
    done: StrOrPromise
    needs: Right = Right.HANDLE_ORDERS
    warning: StrOrPromise = ""  # shown first, with the orders, to be agreed to


_ACTIONS: dict[str, Choice] = {
    Action.CONFIRM: Choice(gettext_lazy("Confirmed: %(numbers)s.")),
    Action.SHIP: Choice(
        gettext_lazy("Shipped: %(numbers)s."),
        warning=gettext_lazy(
            "These orders are invoiced, and their customers are told. This cannot be undone."
        ),
    ),
    Action.DELIVER: Choice(gettext_lazy("Delivered: %(numbers)s.")),
    Action.PAY: Choice(
        gettext_lazy("Marked as paid: %(numbers)s."),
        Right.RECORD_PAYMENTS,
        gettext_lazy("All that is due on these orders is recorded as paid."),
    ),
    Action.CANCEL: Choice(
        gettext_lazy("Cancelled: %(numbers)s."),
        warning=gettext_lazy("Items not yet refunded go back into stock. This cannot be undone."),
    ),
}


def choices_for(role: str, *, can_book: bool = False) -> list[tuple[str, StrOrPromise]]:
    allowed = [(key, Action(key).label) for key, each in _ACTIONS.items() if may(role, each.needs)]
    parcels = [("book", _("Book with a carrier")), ("labels", _("Print the labels"))]
    return [
        *(parcels if can_book else ()),
        ("slips", _("Print packing slips")),
        ("sheet", _("Download the courier sheet")),
        *allowed,
        ("flood", _("Look for fake orders from the same sender")),
    ]


def bulk(request: StaffRequest) -> HttpResponse:
    """Run a bulk action, then return to the list, whose query string is in this URL."""
    back = f"{reverse('admin:orders')}?{request.GET.urlencode()}".rstrip("?")
    # A GET is Back, to a question that this view asked.
    return _act(request, back) if request.method == "POST" else redirect(back)


def _act(request: StaffRequest, back: str) -> HttpResponse:
    key, orders = request.POST.get("action", ""), _ticked(request)
    if not orders or key not in (*_ACTIONS, "slips", "sheet", "flood", "book", "labels"):
        text = _("Tick from 1 to %(most)s orders, and choose what to do with them.")
        messages.error(request, text % {"most": MOST_ORDERS})
    elif key in ("flood", "book", "labels"):  # each has a page of its own
        query = {"like" if key == "flood" else "n": [order.number for order in orders]}
        return redirect(reverse(f"admin:orders_{key}", query=query))
    elif key == "slips":
        return packing_slips(request, orders)
    elif key == "sheet":
        prefetch_related_objects(orders, "lines", "credits")
        unfit = [(order, why) for order in orders if (why := reason_not_to_send(order))]
        if not unfit and "sure" not in request.POST and any(o.needs_short_address for o in orders):
            return _ask_about_addresses(request, orders, back)
        if not unfit:
            ids = [order.pk for order in orders]
            return courier_sheet(make_sheet(ids, hand_over=True, actor=request.user.email))
        messages.error(request, _("No sheet was made. Untick these orders and try again."))
        for order, why in unfit:
            _tell_refused(request, order, why)
    elif not may(request.user.role, _ACTIONS[key].needs):
        return errors.forbidden(request)
    elif _ACTIONS[key].warning and "sure" not in request.POST:
        return _ask_first(request, key, orders, back)
    else:
        return _carry_out(request, key, orders, back)
    return redirect(back)


def _ask_first(request: StaffRequest, key: str, orders: list[Order], back: str) -> HttpResponse:
    action = {"label": Action(key).label, "warning": _ACTIONS[key].warning}
    context: dict[str, object] = {"action": action, "key": key, "back": back}
    if key == "pay":
        settled = [str(each.number) for each in orders if not each.outstanding]
        context["left_out"] = _(", ").join(settled)
        context["due"] = sum(each.outstanding for each in orders)
        if not (orders := [each for each in orders if each.outstanding]):
            messages.error(request, _("Nothing is due on these orders."))
            return redirect(back)
    return TemplateResponse(request, "backoffice/orders/bulk.html", context | {"orders": orders})


def _ask_about_addresses(request: StaffRequest, orders: list[Order], back: str) -> HttpResponse:
    action = {
        "label": _("Download the courier sheet"),
        "warning": _("Carriers must refuse a parcel that has no national address."),
    }
    context = {"action": action, "key": "sheet", "back": back, "orders": orders}
    return TemplateResponse(request, "backoffice/orders/bulk.html", context)


def _ticked(request: StaffRequest) -> list[Order]:
    if len(ids := request.POST.getlist("order")) > MOST_ORDERS:
        return []
    try:
        return list(Order.objects.filter(pk__in=ids).order_by("number"))
    except ValidationError:
        return []


def _carry_out(request: StaffRequest, key: str, orders: list[Order], back: str) -> HttpResponse:
    details = {"carrier": request.POST.get("carrier", "")} if key == Action.SHIP else {}
    items = [(str(order.pk), details) for order in orders]
    if len(items) > MOST_IN_A_REQUEST:
        return redirect("admin:order_batch", start_batch(key, items, request.user, back=back).pk)
    if done := apply_now(request, key, orders, items):
        numbers = _(", ").join(str(order.number) for order in done)
        messages.success(request, str(_ACTIONS[key].done) % {"numbers": numbers})
    return redirect(back)


def apply_now(
    request: StaffRequest, action: str, orders: list[Order], items: Sequence[Item]
) -> list[Order]:
    """Apply an action to a few orders. Say why any was refused, and return the others."""
    faults: dict[UUID, str] = {}
    user = request.user
    apply_action(action, items, actor=user.email, role=user.role, on_result=faults.__setitem__)
    for order in orders:
        if faults[order.pk]:
            _tell_refused(request, order, faults[order.pk])
    return [order for order in orders if not faults[order.pk]]


def _tell_refused(request: StaffRequest, order: Order, why: str) -> None:
    messages.error(request, _("Order %(number)s: %(why)s") % {"number": order.number, "why": why})
