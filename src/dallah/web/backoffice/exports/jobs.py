import time

from django.utils import timezone, translation
from django_tasks import task

from dallah.shop.accounts import log
from dallah.shop.exports.files import (
    Superseded,
    delete_unowned_parts,
    save_progress,
    take_over,
    write_parts,
)
from dallah.shop.exports.models import ExportFile
from dallah.shop.refusal import Refusal
from dallah.shop.store.models import current_store
from dallah.web.backoffice.exports.base import export_of

PROGRESS_EVERY = 0.5  # seconds


@task(queue_name="long")
def prepare_export(file_id: int) -> None:
    """Write the file from its start, whatever an earlier attempt left."""
    if not (file := ExportFile.objects.filter(pk=file_id).first()):
        return
    zone = timezone.override(current_store().time_zone)
    try:
        take_over(file)
        with translation.override(file.language), zone, log.acting_as(file.actor):
            try:
                _write(file)
            except Refusal as refusal:
                save_progress(file, state=ExportFile.State.FAILED, problem=str(refusal))
    except Superseded:
        pass
    delete_unowned_parts()


def _write(file: ExportFile) -> None:
    export, saved_at = export_of(file), time.monotonic()

    def note_progress() -> None:
        nonlocal saved_at
        if time.monotonic() - saved_at >= PROGRESS_EVERY:
            save_progress(file, done=export.done, total=max(export.total, export.done))
            saved_at = time.monotonic()

    export.on_progress = note_progress
    chunks = export.start()
    export.total = export.count()
    save_progress(file, total=export.total)
    write_parts(file, chunks)
    written = {"parts": file.parts, "size": file.size, "version": export.version}
    save_progress(file, state=ExportFile.State.READY, done=export.done, **written)
