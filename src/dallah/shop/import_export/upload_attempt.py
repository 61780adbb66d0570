"""Checks or imports one upload in a job, and stores the result for its page."""

import time
from itertools import islice
from typing import IO, Any

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.outbox import GiveUp
from dallah.infra.processes.capped import scratch_file
from dallah.infra.storage.bucket import FilesUnavailable
from dallah.shop.import_export.columns import UnknownColumns
from dallah.shop.import_export.import_file import Options, import_file
from dallah.shop.import_export.open_table import WhichSheet
from dallah.shop.import_export.records import BadRow, shortened
from dallah.shop.import_export.refused_rows import refused_file
from dallah.shop.import_export.report import ImportReport
from dallah.shop.import_export.runner import Progress
from dallah.shop.import_export.since_preview import Previewed
from dallah.shop.import_export.table import Table
from dallah.shop.refusal import Refusal
from dallah.shop.transfer.models import Import

MOST_NOTES = 100
MOST_COLUMNS = 200

State = Import.State


class _Overtaken(Exception):
    """The merchant has discarded the upload."""


class UploadAttempt:
    def __init__(self, upload: Import) -> None:
        self._upload, self._options = upload, Options(**upload.options)
        self._row = Import.objects.filter(pk=upload.pk, turn=upload.turn, state=upload.state)
        self._outcome: dict[str, Any] = {}
        self._told_at = 0.0

    def run(self) -> None:
        try:
            self._end(self._attempt())
        except _Overtaken:
            return
        except (OperationalError, InterfaceError, FilesUnavailable):
            raise  # the job is tried again, and resumes
        except Exception as error:
            self._outcome["error"] = _("The import stopped on a fault of ours. Upload it again.")
            self._end(State.FAILED)
            raise GiveUp(f"{type(error).__name__}: {error}") from error

    def _attempt(self) -> State:
        checking = self._upload.state == State.CHECKING
        shown = None if checking else self._upload.outcome.get("previewed")
        try:
            with self._open_upload() as file:
                import_file(
                    file,
                    self._options,
                    actor=self._upload.actor,
                    dry_run=checking,
                    resume=None if checking else Progress(*self._upload.progress),
                    previewed=Previewed.from_json(shown) if shown else None,
                    progress=self._tell,
                    recognised=self._note_kind,
                    opened=self._note_columns,
                    finished=self._note_report,
                )
        except Refusal as refusal:
            self._outcome["error"] = str(refusal)
            if isinstance(refusal, WhichSheet):
                self._outcome["sheets"] = refusal.sheets
            if isinstance(refusal, UnknownColumns | WhichSheet):
                return State.ASKING
            if isinstance(refusal, BadRow):
                facts = {"row": refusal.row, "why": refusal}
                self._outcome["error"] = _("Row %(row)s: %(why)s") % facts
            return State.FAILED
        return State.READY if checking else State.DONE

    def _open_upload(self) -> IO[bytes]:
        try:
            return default_storage.open(self._upload.upload_name)
        except FileNotFoundError:
            raise Refusal(_("The file is no longer here. Upload it again.")) from None

    def _tell(self, progress: Progress) -> None:
        """Save the progress. Inside a batch it always does, to commit with the products."""
        if connection.in_atomic_block or time.monotonic() > self._told_at + 1:
            self._told_at = time.monotonic()
            if not self._row.update(progress=progress, updated_at=timezone.now()):
                raise _Overtaken

    def _note_kind(self, kind: str) -> None:
        """Mark a file of customers or orders as personal, before anything of it can be shown."""
        self._row.update(options=self._upload.options | {"kind": kind})

    def _note_columns(self, table: Table, fields: list[str]) -> None:
        rows = [line.cells for line in islice(table.lines, 20)]
        self._outcome["columns"] = []
        for at, name in enumerate(table.header.cells[:MOST_COLUMNS]):
            filled = [shortened(cells[at]) for cells in rows if at < len(cells) and cells[at]]
            if name or filled:
                column = [at, shortened(name), fields[at], filled[:2]]
                self._outcome["columns"].append(column)

    def _note_report(self, table: Table, fields: list[str], report: ImportReport) -> None:
        self._outcome |= report.as_json(MOST_NOTES) | {
            "all_skipped": len(report.skipped),
            "all_warnings": len(report.warnings),
            "all_clashes": len(report.clashes),
            "previewed": report.previewed and report.previewed.as_json(),
            "kept_stock": report.kept_stock,
            "lacks_quantities": report.lacks_quantities,
            "new": report.new,
            "changed": report.changed,
        }
        kinds = ("skipped", "warnings", "clashes")
        notes = [note for kind in kinds for note in self._outcome[kind] if "name" not in note]
        names = _product_names(table, fields, {note["row"] for note in notes})
        for note in notes:
            note["name"] = names.get(note["row"], "")
        default_storage.delete(self._upload.refused_name)
        if report.refused:
            with scratch_file() as file:
                file.writelines(refused_file(table, report.refused, report.repeats))
                default_storage.save(self._upload.refused_name, File(file))

    def _end(self, state: State) -> None:
        ended = self._row.update(state=state, outcome=self._outcome, updated_at=timezone.now())
        if ended and state in (State.DONE, State.FAILED):
            default_storage.delete(self._upload.upload_name)


def _product_names(table: Table, fields: list[str], rows: set[int]) -> dict[int, str]:
    """Name these rows' products, or give their SKUs if the file has no names."""
    field = "name" if "name" in fields else "sku"
    if not rows or field not in fields:
        return {}
    at = fields.index(field)
    lines = (line for line in table.lines if line.number in rows and at < len(line.cells))
    return {line.number: shortened(line.cells[at]) for line in lines}
