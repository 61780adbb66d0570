"""Sends an export, or has it prepared and shows the progress."""

from collections.abc import Iterator
from datetime import tzinfo

from django.contrib import messages
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.utils import timezone, translation
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST, require_safe

from dallah.infra.database.locks import lock
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.roles import may
from dallah.shop.exports.files import KEPT_FOR, prune_exports, read_parts
from dallah.shop.exports.models import ExportFile
from dallah.shop.refusal import Conflict, Refusal
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import Export, export_of, kind_of
from dallah.web.backoffice.exports.jobs import prepare_export
from dallah.web.backoffice.views import ListView

State = ExportFile.State


def send_or_prepare(export: Export) -> HttpResponseBase:
    """Stream a small file, and lead a browser to the progress of a large one.

    A program cannot follow a page, so one that does not ask for HTML always gets the stream.
    """
    request = export.request
    if "text/html" in request.headers.get("Accept", "") and not export.is_small():
        return redirect("admin:download", _prepare(export).pk)
    chunks = _localized(export.start(), translation.get_language(), request.store.time_zone)
    return _file_response(chunks, export.name, export.content_type, inline=export.is_inline)


class DownloadList(ListView[ExportFile]):
    template_name = "backoffice/exports/list.html"
    title = gettext_lazy("My downloads")

    def get_queryset(self, search: str) -> QuerySet[ExportFile]:
        return ExportFile.objects.filter(actor=self.request.user.email).order_by("-pk")

    def get_row(self, record: ExportFile) -> object:
        return {"file": record, "title": kind_of(record).title}


@require_safe
def download_page(request: StaffRequest, file_id: int) -> HttpResponse:
    try:
        file = _own_file(request, file_id)
    except Http404:
        messages.error(request, _("That file is no longer kept. Ask for it again."))
        return redirect("admin:downloads")
    kind, done = kind_of(file), _progress(file)
    context = {"title": kind.title, "is_inline": kind.is_inline, "file": file, "progress": done}
    return TemplateResponse(request, "backoffice/exports/file.html", context)


@require_safe
def progress(request: StaffRequest, file_id: int) -> JsonResponse:
    return JsonResponse(_progress(_own_file(request, file_id)))


@require_safe
def content(request: StaffRequest, file_id: int) -> HttpResponseBase:
    file = _own_file(request, file_id)
    if file.state != State.READY or not default_storage.exists(file.part_name(file.parts - 1)):
        raise Http404
    try:
        if file.version and export_of(file).version != file.version:
            raise Conflict(_("This file is out of date. Ask for it again."))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("admin:downloads")
    decompress = file.is_gzipped and "gzip" not in request.headers.get("Accept-Encoding", "")
    chunks = read_parts(file, decompress=decompress)
    response = _file_response(chunks, file.name, file.content_type, inline=kind_of(file).is_inline)
    if not decompress:
        response["Content-Length"] = file.size
        if file.is_gzipped:
            response["Content-Encoding"] = "gzip"
    return response


@require_POST
def delete(request: StaffRequest, file_id: int) -> HttpResponse:
    """Delete the file, which also stops the job that is preparing it."""
    with transaction.atomic():
        if ExportFile.objects.filter(pk=file_id, actor=request.user.email).delete()[0]:
            log.record(Action.EXPORT_DELETED)
            prune_exports.enqueue()
    return redirect("admin:downloads")


def _prepare(export: Export) -> ExportFile:
    """Return the file that is being prepared for this very request, or else start one."""
    kind, request = type(export), export.request
    with transaction.atomic():
        lock("exports")
        file, is_new = ExportFile.objects.get_or_create(
            kind=f"{kind.__module__}.{kind.__name__}",
            query=request.GET.urlencode(),
            actor=request.user.email,
            language=translation.get_language(),
            state=State.RUNNING,
            defaults={"name": export.name, "content_type": export.content_type},
        )
        if is_new:
            queue = "default" if export.is_urgent else "long"
            prepare_export.using(queue_name=queue).enqueue(file.pk)
            prune_exports.using(run_after=timezone.now() + KEPT_FOR).enqueue()
    return file


def _own_file(request: StaffRequest, file_id: int) -> ExportFile:
    file = get_object_or_404(ExportFile, pk=file_id, actor=request.user.email)
    if not may(request.user.role, kind_of(file).needs):  # their role may have changed since
        raise Http404
    return file


def _progress(file: ExportFile) -> dict[str, object]:
    """Return what `transfer.js` reads."""
    numbers = {"done": file.done, "total": file.total}
    text = _("Done so far: %(done)s of %(total)s") % numbers if file.total else ""
    return {"busy": file.state == State.RUNNING, "text": text, **numbers}


def _localized(chunks: Iterator[bytes], language: str | None, zone: tzinfo) -> Iterator[bytes]:
    """A stream is read after its view has returned, so it has to be told these again."""
    while True:
        with translation.override(language), timezone.override(zone):
            if (chunk := next(chunks, None)) is None:
                return
        yield chunk


def _file_response(
    chunks: Iterator[bytes], name: str, content_type: str, *, inline: bool
) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(not inline, name)}
    return StreamingHttpResponse(chunks, content_type=content_type, headers=headers)
