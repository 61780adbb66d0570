"""The pages of a batch of orders: its progress, then what became of each order."""

from typing import Any

from django.db.models import Case, QuerySet, When
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from dallah.shop.order_batches.batches import stop_batch
from dallah.shop.order_batches.models import SHEET_ACTIONS, Action, ItemResult, OrderBatch
from dallah.shop.orders.models import Order
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.cash.results import batch_results_page
from dallah.web.backoffice.views import ListView

_BATCHES = OrderBatch.objects.defer("items")


class BatchList(ListView[OrderBatch]):
    template_name = "backoffice/orders/batches.html"
    title = gettext_lazy("Bulk changes")

    def get_queryset(self, search: str) -> QuerySet[OrderBatch]:
        return _BATCHES.exclude(action=Action.CHECK_SHEET).order_by("-pk")


class BatchPage(ListView[ItemResult]):
    template_name = "backoffice/orders/batch.html"

    def get(self, request: HttpRequest, **key: object) -> HttpResponse:
        batch = self.batch = get_object_or_404(_BATCHES, pk=key["batch_id"])
        self.title = str(batch)
        if batch.state == OrderBatch.State.RUNNING:
            context = {"title": self.title, "batch": batch, "progress": _progress(batch)}
            return TemplateResponse(request, self.template_name, context)
        if batch.action in SHEET_ACTIONS:
            return batch_results_page(self.request, batch)
        return super().get(request)

    def get_queryset(self, search: str) -> QuerySet[ItemResult]:
        return self.batch.results.order_by(Case(When(fault="", then=1), default=0), "position")

    def get_rows(self) -> list[object]:
        orders = Order.objects.in_bulk([result.order_id for result in self.page])
        return [(orders.get(result.order_id), result.fault) for result in self.page]

    def get_context(self) -> dict[str, Any]:
        reached = self.batch.results.count()
        refused = self.batch.results.exclude(fault="").count()
        return {
            "batch": self.batch,
            "done": reached - refused,
            "refused": refused,
            "left": self.batch.total - reached,
            "back": self.batch.options.get("back") or reverse("admin:orders"),
        }


@require_safe
def progress(request: StaffRequest, batch_id: int) -> JsonResponse:
    return JsonResponse(_progress(get_object_or_404(_BATCHES, pk=batch_id)))


@require_POST
def stop(request: StaffRequest, batch_id: int) -> HttpResponse:
    stop_batch(get_object_or_404(_BATCHES, pk=batch_id))
    return redirect("admin:order_batch", batch_id)


def _progress(batch: OrderBatch) -> dict[str, object]:
    """Return what `transfer.js` reads."""
    numbers = {"done": batch.results.count(), "total": batch.total}
    text = _("Done so far: %(done)s of %(total)s") % numbers
    return {"busy": batch.state == OrderBatch.State.RUNNING, "text": text, **numbers}
