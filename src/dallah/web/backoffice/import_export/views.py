"""Upload, choose columns, preview, confirm, and watch it run."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from dallah.shop.history.woocommerce.client import check_site
from dallah.shop.history.woocommerce.jobs import start_downloads
from dallah.shop.import_export import uploads
from dallah.shop.import_export.import_file import Options
from dallah.shop.import_export.jobs import KEPT_FOR
from dallah.shop.import_export.limits import MAX_ROWS, MAX_UPLOAD
from dallah.shop.import_export.runner import Progress
from dallah.shop.refusal import Refusal
from dallah.shop.transfer.models import Import, Kind
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.forms.base import form_page, submitted
from dallah.web.backoffice.import_export.forms import ColumnsForm, UploadForm, WooCommerceForm
from dallah.web.backoffice.import_export.pictures import picture_status

_FORMATS = {
    "simple": _("Your own sheet"),
    "sheet": _("Your own sheet"),
    "dallah": _("This shop's export"),
    "shopify": _("Shopify"),
    "odoo": _("Odoo"),
    "woocommerce": _("WooCommerce"),
    "salla": _("Salla"),
    "zid": _("Zid"),
    "redirects": _("A list of old addresses"),
}


def start(request: StaffRequest) -> HttpResponse:
    form = UploadForm(request.store, **submitted(request))
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            made = uploads.upload(
                file,
                Options(pictures=form.cleaned_data["pictures"], kind=form.cleaned_data["kind"]),
                actor=request.user.email,
                language=get_language() or "ar",
            )
            return redirect("admin:import_file", made.pk)
        except Refusal as refusal:
            form.add_error("file", str(refusal))
    recent = Import.objects.defer("outcome").order_by("-pk")[:10]
    pictures = picture_status()
    # If no import has asked for pictures, to call them complete would mislead.
    is_moot = pictures["is_complete"] and not any(map(_has_fetched_pictures, recent))
    return form_page(
        request,
        "backoffice/transfer/start.html",
        form,
        title=_("Import and export"),
        recent=recent,
        pictures=None if is_moot else pictures,
        most={"rows": f"{MAX_ROWS:,}", "bytes": MAX_UPLOAD, "megabytes": MAX_UPLOAD // 2**20},
        days=KEPT_FOR.days,
    )


def _has_fetched_pictures(upload: Import) -> bool:
    is_done = upload.state == Import.State.DONE
    return is_done and bool(upload.options.get("pictures")) and not upload.holds_people


def woocommerce(request: StaffRequest) -> HttpResponse:
    form = WooCommerceForm(request.store, **submitted(request))
    if form.is_valid():
        with form.showing_refusals():
            site = check_site(**form.cleaned_data)
            start_downloads(site, actor=request.user.email, language=get_language() or "ar")
            begun = _("The download has begun. Open each of its two files below to confirm it.")
            messages.success(request, begun)
            return redirect("admin:import")
    title = _("Customers and orders from WooCommerce")
    return form_page(request, "backoffice/transfer/woocommerce.html", form, title=title)


def _is_posted_too_late(request: StaffRequest, import_id: int) -> bool:
    """Whether the form's file was discarded while its page was open. The merchant is told so."""
    if request.method != "POST" or Import.objects.filter(pk=import_id).exists():
        return False
    if request.POST.get("action") != "discard":
        gone = _("That file was discarded while its page was open. Upload it again to import it.")
        messages.error(request, gone)
    return True


def show(request: StaffRequest, import_id: int) -> HttpResponse:
    if _is_posted_too_late(request, import_id):
        return redirect("admin:import")
    upload = get_object_or_404(Import, pk=import_id)
    if request.method == "POST":
        return _act(request, upload)
    if upload.state == Import.State.ASKING and "sheets" not in upload.outcome:
        return redirect("admin:import_columns", upload.pk)
    context = {
        "title": upload.name,
        "upload": upload,
        "outcome": upload.outcome,
        "progress": _progress(upload),
        "format": _FORMATS.get(upload.outcome.get("format")),
    }
    page = "progress" if upload.is_busy else "problem" if "error" in upload.outcome else "report"
    if page == "report" and upload.holds_people:
        page, context["kind"] = "history_report", Kind(upload.options["kind"])
    elif _has_fetched_pictures(upload) and upload.outcome.get("products"):
        context["pictures"] = picture_status()
    return TemplateResponse(request, f"backoffice/transfer/{page}.html", context)


def _act(request: StaffRequest, upload: Import) -> HttpResponse:
    action, sheet = request.POST.get("action"), request.POST.get("sheet")
    if action == "discard":
        uploads.discard(upload)
        if upload.state == Import.State.RUNNING:
            stopped = _("The import of “%(name)s” was stopped. What had come in stays.")
            messages.success(request, stopped % {"name": upload.name})
        return redirect("admin:import")
    turn = request.POST.get("turn", "")
    upload.turn = int(turn[:9]) if turn.isdecimal() else 0  # as the merchant saw it
    try:
        if action == "confirm":
            uploads.confirm(upload, actor=request.user.email)
            begun = _("The import of “%(name)s” was confirmed.")
            messages.success(request, begun % {"name": upload.name})
        elif action in ("overwrite", "keep_changes"):
            uploads.check_again(upload, overwrite=action == "overwrite")
        elif action in ("reset_stock", "keep_stock"):
            uploads.check_again(upload, reset_stock=action == "reset_stock")
        elif (kind := request.POST.get("kind")) in Kind.values:
            uploads.check_again(upload, kind=kind, mapping={})
        elif sheet in upload.outcome.get("sheets", ()):
            uploads.check_again(upload, sheet=sheet)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("admin:import_file", upload.pk)


def columns(request: StaffRequest, import_id: int) -> HttpResponse:
    if _is_posted_too_late(request, import_id):
        return redirect("admin:import")
    upload = get_object_or_404(Import, pk=import_id)
    waiting = upload.state in (Import.State.ASKING, Import.State.READY)
    if not waiting or "columns" not in upload.outcome:
        return redirect("admin:import_file", upload.pk)
    kind = upload.options.get("kind") or Kind.PRODUCTS
    form = ColumnsForm(request.store, upload.outcome["columns"], kind, **submitted(request))
    if form.is_valid():
        try:
            uploads.check_again(upload, mapping=form.mapping)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:import_file", upload.pk)
    title = _("What does each column hold?")
    context = {"title": title, "upload": upload, "kind": kind, "kinds": Kind.choices}
    return form_page(request, "backoffice/transfer/columns.html", form, **context)


def progress(request: StaffRequest, import_id: int) -> JsonResponse:
    upload = get_object_or_404(Import.objects.defer("outcome"), pk=import_id)
    return JsonResponse({"busy": upload.is_busy, **_progress(upload)})


def _progress(upload: Import) -> dict[str, Any]:
    done, total, *_counts = Progress(*upload.progress)
    counted = _("%(done)s of %(total)s") % {"done": f"{done:,}", "total": f"{total:,}"}
    waiting = _("Waiting for its turn, or reading the file…")
    return {"done": done, "total": total, "text": str(counted if total else waiting)}
