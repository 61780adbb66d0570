"""The courier's sheet going out, and coming back: uploaded, previewed, then confirmed."""

from django import forms
from django.contrib import messages
from django.core import signing
from django.db.models import Count, Sum
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from dallah.shop.cash.filters import BALANCE, WITH_COURIERS
from dallah.shop.cash.reading import MAX_BYTES, MAX_ROWS, Report, read_sheet
from dallah.shop.cash.settling import Result, preview, settle
from dallah.shop.cash.sheet_out import ready_orders
from dallah.shop.orders.models import Order
from dallah.shop.refusal import Refusal
from dallah.shop.transfer.records import BadRow
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import Form, form_page, submitted
from dallah.web.backoffice.forms.fields import column_field
from dallah.web.backoffice.orders.papers import courier_sheet

_SALT = "courier-sheet"


class UploadForm(Form):
    sheet = forms.FileField(
        label=_("The courier's file"),
        allow_empty_file=True,  # the reader words that refusal
        widget=forms.FileInput({"accept": ".csv,.xlsx,.tsv,.txt"}),
    )
    carrier = column_field(Order, "carrier", help_text=_("For rows that do not name one."))


def courier(request: StaffRequest) -> HttpResponse:
    form = UploadForm(request.store, **submitted(request))
    if form.is_valid():
        try:
            return _preview(request, form)
        except BadRow as fault:
            form.add_error("sheet", _("Row %(row)s: %(why)s") % {"row": fault.row, "why": fault})
        except Refusal as refusal:
            form.add_error("sheet", str(refusal))
    return form_page(
        request,
        "backoffice/cash/courier.html",
        form,
        title=_("Courier sheets"),
        ready=ready_orders().count(),
        out=Order.objects.filter(WITH_COURIERS).aggregate(count=Count("id"), sum=Sum(BALANCE)),
        most={"rows": MAX_ROWS, "megabytes": MAX_BYTES // 2**20},
    )


def download(request: StaffRequest) -> HttpResponse:
    """The oldest orders, and no more than can be uploaded again."""
    of_cash = request.GET.get("of") == "cash"
    orders = Order.objects.filter(WITH_COURIERS) if of_cash else ready_orders()
    return courier_sheet(list(orders.order_by("pk")[:MAX_ROWS]))


@require_POST
def confirm(request: StaffRequest) -> HttpResponse:
    try:
        rows = signing.loads(request.POST.get("rows", ""), salt=_SALT)
    except signing.BadSignature:
        messages.error(request, str(_("Nothing was recorded. Upload the file again.")))
        return redirect("admin:courier")
    results = settle(
        [Report(*row) for row in rows], role=request.user.role, actor=request.user.email
    )
    if changed := sum(result.plan.changes for result in results):
        done = _("The courier's sheet has been recorded. Orders changed: %(number)s.")
        messages.success(request, done % {"number": changed})
    return _results_page(request, results, title=_("What was recorded"))


def _preview(request: StaffRequest, form: UploadForm) -> TemplateResponse:
    content = form.cleaned_data["sheet"].read(MAX_BYTES + 1)
    reading = read_sheet(content, request.store.currency)
    carrier = form.cleaned_data["carrier"]
    reports = [each._replace(carrier=each.carrier or carrier) for each in reading.reports]
    return _results_page(
        request,
        preview(reports, request.user.role),
        title=_("Check the sheet"),
        # The rows wait in the page, so that no instance has to keep the file.
        rows=signing.dumps(reports, salt=_SALT, compress=True),
        no_cash=not reading.has_cash,
    )


def _results_page(request: StaffRequest, results: list[Result], **more: object) -> TemplateResponse:
    def is_flagged(result: Result) -> bool:
        plan = result.plan
        return bool(result.report.fault or plan.short or plan.excess or plan.withheld)

    sums = {
        name: sum(getattr(result.plan, name) for result in results)
        for name in ("changes", "cash", "short", "excess", "withheld")
    }
    sums["refused"] = sum(bool(result.report.fault) for result in results)
    context = {"results": sorted(results, key=lambda r: not is_flagged(r)), "sums": sums, **more}
    return TemplateResponse(request, "backoffice/cash/results.html", context)
