"""Reviewing the unconfirmed orders that came from the same network, and cancelling them at once."""

import re

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from dallah.shop.cash.floods import cancel_flood, drop_unsent_messages, flood_around
from dallah.shop.order_batches.batches import MOST_IN_A_REQUEST, start_batch
from dallah.shop.order_batches.models import Action
from dallah.shop.orders.models import Order
from dallah.web.backoffice.area import StaffRequest

MOST_SHOWN = 100


def flood_page(request: StaffRequest) -> HttpResponse:
    """Each `like` in the query is the number of an order whose network is meant."""
    flood = flood_around(_numbers(request.GET.getlist("like")))
    if request.method == "POST":
        return _cancel(request, flood)
    if shown := list(flood.order_by("-number").prefetch_related("lines")[:MOST_SHOWN]):
        oldest = shown[-1].number
        older = flood.filter(number__lt=oldest).count()
        context = {"orders": shown, "oldest": oldest, "older": older}
        return TemplateResponse(request, "backoffice/orders/flood.html", context)
    messages.error(request, _("No unconfirmed orders are known to come from the same network."))
    return redirect("admin:orders")


def _cancel(request: StaffRequest, flood: QuerySet[Order]) -> HttpResponse:
    """The ticked orders, and those too old to be listed. Never one placed since the page opened."""
    ticked = set(request.POST.getlist("order"))
    below = max(_numbers(request.POST.getlist("all_below")), default=0)
    candidates = flood.order_by("number").values_list("pk", "number")
    chosen = [pk for pk, number in candidates if str(pk) in ticked or number < below]
    if len(chosen) > MOST_IN_A_REQUEST:
        batch = start_batch(Action.CANCEL_FLOOD, [(str(pk), {}) for pk in chosen], request.user)
        drop_unsent_messages(chosen)
        return redirect("admin:order_batch", batch.pk)
    if cancelled := cancel_flood(chosen, actor=request.user.email):
        text = _("Unconfirmed orders cancelled: %(count)s. Their items are back in stock.")
        messages.success(request, text % {"count": cancelled})
    else:
        messages.error(request, _("Nothing was cancelled: no ticked order is still unconfirmed."))
    return redirect("admin:orders")


def _numbers(texts: list[str]) -> list[int]:
    return [int(text) for text in texts if re.fullmatch("[0-9]{1,18}", text)]
