"""The courier's sheet going out, and coming back: uploaded, previewed, then confirmed."""

import re

from django import forms
from django.contrib import messages
from django.core import signing
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from dallah.infra.spreadsheets.csv_writer import csv_bytes
from dallah.shop.cash.models import CourierSheet
from dallah.shop.cash.settlement import Answer, preview, settle
from dallah.shop.cash.sheet_export import courier_rows, make_next_sheet, ready_orders
from dallah.shop.cash.sheet_parsing import MAX_BYTES, MAX_ROWS, SheetRow, read_sheet
from dallah.shop.import_export.records import BadRow
from dallah.shop.order_batches.batches import start_batch
from dallah.shop.order_batches.models import Action
from dallah.shop.orders.models import NEEDS_SHORT_ADDRESS, Order
from dallah.shop.refusal import Refusal
from dallah.shop.reports.queues import queue_of
from dallah.shop.reports.sums import reading_sums
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.cash.results import ROWS_SALT, lines_of, preview_page, recorded_page
from dallah.web.backoffice.exports.base import CSV, dated_name
from dallah.web.backoffice.forms.base import Form, form_page, submitted
from dallah.web.backoffice.listing import PAGE_SIZE
from dallah.web.responses import downloads

SHEETS_LISTED = 10
MOST_RECORDED_IN_A_REQUEST = 3  # rows, each of which may ship, invoice, deliver and pay


class UploadForm(Form):
    sheet = forms.FileField(
        label=_("The courier's file"),
        allow_empty_file=True,  # the reader words that refusal
        widget=forms.FileInput({"accept": ".csv,.xlsx,.tsv,.txt"}),
    )
    carrier = forms.fields_for_model(Order, ["carrier"])["carrier"]
    carrier.help_text = _("For rows that do not name one.")


def courier(request: StaffRequest) -> HttpResponse:
    form = UploadForm(request.store, **submitted(request))
    if form.is_valid():
        try:
            return _preview(request, form)
        except BadRow as fault:
            form.add_error("sheet", _("Row %(row)s: %(why)s") % {"row": fault.row, "why": fault})
        except Refusal as refusal:
            form.add_error("sheet", str(refusal))
    with reading_sums(zone := request.store.time_zone):
        out = queue_of("with_couriers", zone)
        collected = queue_of("collected_by_couriers", zone).amount
    page = form_page(
        request,
        "backoffice/cash/courier.html",
        form,
        title=_("Courier sheets"),
        **ready_orders().aggregate(
            ready=Count("id"), unaddressed=Count("id", filter=NEEDS_SHORT_ADDRESS)
        ),
        out=out,
        collected=collected,
        to_collect=out.amount - collected,
        sheets=list(CourierSheet.objects.order_by("-pk")[:SHEETS_LISTED]),
        most={"rows": MAX_ROWS, "megabytes": MAX_BYTES // 2**20},
    )
    if re.fullmatch("[0-9]{1,15}", made := request.GET.get("sheet", "")):
        page["Refresh"] = f"0; url={reverse('admin:courier_sheet', args=[made])}"
    return page


@require_POST
def new_sheet(request: StaffRequest) -> HttpResponse:
    """Make the next sheet, and lead to a page that starts its download."""
    last_seen = request.POST.get("last", "")
    sheet = make_next_sheet(
        hand_over=request.POST.get("of") != "cash",
        last_seen=int(last_seen) if re.fullmatch("[0-9]{1,15}", last_seen) else 0,
        actor=request.user.email,
        only_addressed=request.POST.get("of") == "addressed",
    )
    if sheet is None:
        messages.error(request, str(_("There are no orders for a new sheet.")))
        return redirect("admin:courier")
    messages.success(request, _("Courier sheet %(sheet)s is ready.") % {"sheet": sheet.pk})
    return redirect(f"{reverse('admin:courier')}?sheet={sheet.pk}")


def courier_sheet(sheet: CourierSheet) -> HttpResponse:
    return downloads.download(
        csv_bytes(courier_rows(sheet)), dated_name(f"courier-{sheet.pk}"), CSV
    )


def download(request: StaffRequest, number: int) -> HttpResponse:
    return courier_sheet(get_object_or_404(CourierSheet, pk=number))


def confirm(request: StaffRequest) -> HttpResponse:
    if request.method != "POST":  # Back, to the results that this view showed
        return redirect("admin:courier")
    try:
        rows, asked = signing.loads(request.POST.get("rows", ""), salt=ROWS_SALT)
    except signing.BadSignature:
        messages.error(request, str(_("Nothing was recorded. Upload the file again.")))
        return redirect("admin:courier")
    further, user = request.POST.getlist("further"), request.user
    answers = {row: Answer(str(row) in further, paid) for row, paid in asked}
    if len(rows) > MOST_RECORDED_IN_A_REQUEST:
        batch = start_batch(Action.RECORD_SHEET, rows, user, answers=list(answers.items()))
        return redirect("admin:order_batch", batch.pk)
    rows = [SheetRow(*row) for row in rows]
    results = settle(rows, role=user.role, actor=user.email, answers=answers)
    if changed := sum(result.plan.changes for result in results):
        done = _("The courier's sheet has been recorded. Orders changed: %(number)s.")
        messages.success(request, done % {"number": changed})
    return recorded_page(request, lines_of(results))


def _preview(request: StaffRequest, form: UploadForm) -> HttpResponse:
    content = form.cleaned_data["sheet"].read(MAX_BYTES + 1)
    reading = read_sheet(content, request.store.currency)
    carrier = form.cleaned_data["carrier"]
    rows = [each._replace(carrier=each.carrier or carrier) for each in reading.rows]
    if len(rows) > PAGE_SIZE:
        batch = start_batch(Action.CHECK_SHEET, rows, request.user, has_cash=reading.has_cash)
        return redirect("admin:order_batch", batch.pk)
    lines = lines_of(preview(rows, request.user.role))
    return preview_page(request, rows, lines, has_cash=reading.has_cash)
