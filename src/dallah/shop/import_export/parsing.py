"""Parses a table into product records, without using the database."""

import pickle
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import IO

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from dallah.shop.import_export import limits
from dallah.shop.import_export.columns import Recognised
from dallah.shop.import_export.disk_list import DiskList
from dallah.shop.import_export.field_names import added_fields, header_of
from dallah.shop.import_export.formats import dallah
from dallah.shop.import_export.formats.cells import Cells
from dallah.shop.import_export.records import (
    BadRow,
    Note,
    Path,
    ProductRecord,
    excerpt,
    name_key,
    shortened,
)
from dallah.shop.import_export.refused_rows import marked_repeats
from dallah.shop.import_export.report import ImportReport
from dallah.shop.import_export.sheet import Sheet, header_key
from dallah.shop.import_export.table import Table
from dallah.shop.refusal import BadInput

MAX_CATEGORIES = 2000
INVENTED_SKU = re.compile(r"D[0-9]+-[0-9]+")

_ROWS_A_BUNDLE = 200


class RecordFile:
    """Records pickled into a scratch file, a few to a bundle."""

    def __init__(self, file: IO[bytes]) -> None:
        self._bundles = DiskList(file)
        self._open: list[ProductRecord] = []
        self._rows = 0
        self._is_early = False

    def add(self, record: ProductRecord, *, early: bool) -> None:
        if self._rows >= _ROWS_A_BUNDLE or early != self._is_early:
            self.flush()
        self._open.append(record)
        self._rows, self._is_early = self._rows + len(record.rows), early

    def flush(self) -> None:
        if self._open:
            self._write(self._open)
        self._open, self._rows = [], 0

    def bundles(self) -> Iterator[list[ProductRecord]]:
        """Yield the bundles of early records first."""
        for early in (True, False):
            for _offset, item in self._bundles.items():
                if item[0] == early:
                    yield pickle.loads(item[1:])  # noqa: S301

    def _write(self, bundle: list[ProductRecord]) -> None:
        pickled = pickle.dumps(bundle)
        if len(pickled) <= limits.MAX_PRODUCT_BYTES:
            self._bundles.append(bytes([self._is_early]) + pickled)
        elif len(bundle) == 1:
            raise limits.too_much()
        else:  # the process that reads a bundle back has no cap on its memory
            self._write(bundle[: len(bundle) // 2])
            self._write(bundle[len(bundle) // 2 :])


@dataclass
class ParsedFile:
    """A file's records, with the SKUs, keys and categories of the whole file."""

    records: RecordFile
    count: int = 0
    skus: dict[str, int] = field(default_factory=dict)  # each with its row
    keys: dict[str, int] = field(default_factory=dict)
    bare_names: set[str] = field(default_factory=set)  # of the records that have no SKU
    paths: set[Path] = field(default_factory=set)
    english_categories: dict[Path, str] = field(default_factory=dict)


def read_products(
    table: Table,
    recognised: Recognised,
    currency: str,
    zone: tzinfo,
    report: ImportReport,
    scratch: IO[bytes],
) -> ParsedFile:
    """Raises `BadInput` if the file as a whole cannot be read."""
    sheet = Sheet(table, {}, currency, recognised.chosen)
    if not table.keeps_zeros and recognised.format is not dallah:
        _warn_of_lost_zeros(sheet, report)
    cells = Cells(sheet, zone)
    reading = ParsedFile(RecordFile(scratch), english_categories=cells.english_categories)
    marks = marked_repeats(table)
    for record in recognised.format.records(cells):
        if isinstance(record, BadRow):
            report.skip(record)
        elif repeat := (marks and _still_repeats(record, marks)) or _repeat(
            record, reading, report
        ):
            report.skip(repeat, record.name)
        else:
            _note_categories(record, reading.paths)
            # SKUs like the shop's own go in first, before it can invent the same for another row.
            early = recognised.format is not dallah and any(
                map(INVENTED_SKU.fullmatch, record.skus)
            )
            reading.records.add(record, early=early or _is_exported(record))
            reading.count += 1
    reading.records.flush()
    _mark_repeated_skus(sheet, report, reading, marks)
    _list_unread_columns(cells, report)
    return reading


def _list_unread_columns(cells: Cells, report: ImportReport) -> None:
    added, names = added_fields(), cells.sheet.unread_names(cells.passed_over)
    report.unread_columns = [shortened(name) for name in names if header_key(name) not in added]
    if report.unread_columns:
        listed = _(", ").join(map(excerpt, report.unread_columns))
        reason = _("These columns were not read: %(columns)s.") % {"columns": listed}
        report.warnings.append(Note(cells.sheet.header.number, reason))


def _warn_of_lost_zeros(sheet: Sheet, report: ImportReport) -> None:
    if any(code.isdigit() and code[0] != "0" for code in sheet.cells("sku", "barcode")):
        reason = _(
            "In this kind of workbook, zeros that a format puts before a code cannot be read. "
            "If a SKU or barcode shows any, as in 000042, save the file as XLSX and import that."
        )
        report.warnings.append(Note(sheet.header.number, reason))


def _is_exported(record: ProductRecord) -> bool:
    """An export keeps its order. Only rows that need a SKU invented have to wait."""
    return record.exact and len(record.skus) == len(record.variants)


def _note_categories(record: ProductRecord, paths: set[Path]) -> None:
    for path in record.categories or ():
        if path not in paths:
            paths.update(path[: depth + 1] for depth in range(len(path)))
    if len(paths) > MAX_CATEGORIES:
        raise BadInput(
            _("The file names more than %(most)s categories. Check its category column.")
            % {"most": f"{MAX_CATEGORIES:,}"}
        )


def _identity(record: ProductRecord) -> str:
    """Return what finds the record's product, apart from its SKUs."""
    if record.key and not record.key.startswith("name:"):
        return record.key
    return record.name if record.key or not record.skus else ""


def _still_repeats(record: ProductRecord, marks: dict[int, str]) -> BadRow | None:
    """Refuse a row from a file of refused rows that would replace the row which it repeated."""
    for row in marks.keys() & record.rows:
        record.was_repeat = True
        if marks[row] == _identity(record) or marks[row] in record.skus:
            message = _(
                "“%(text)s” is still the same as in a row that was accepted. Give this row its own "
                "SKU. To replace the other row instead, empty its cell under “%(column)s”."
            )
            facts = {"text": excerpt(marks[row]), "column": header_of("repeats", get_language())}
            return BadRow(row, message % facts, record.rows)
    return None


def _mark_repeated_skus(
    sheet: Sheet, report: ImportReport, reading: ParsedFile, marks: dict[int, str]
) -> None:
    """Mark each refused row that has an accepted row's SKU, whatever it was refused for."""
    report.repeats = marks | report.repeats
    for line in sheet.lines if report.refused else ():
        if line.number in report.refused:
            with suppress(BadRow):
                if (sku := sheet.row(line).code("sku")) in reading.skus:
                    report.repeats[line.number] = sku


def _repeat(record: ProductRecord, reading: ParsedFile, report: ImportReport) -> BadRow | None:
    """Whether an earlier row claims the same SKU, or the same name where there is no SKU."""
    skus: dict[str, int] = {}
    for variant in record.variants:
        if variant.sku:
            if first := reading.skus.get(variant.sku) or skus.get(variant.sku):
                message = _("The SKU “%(text)s” is already on row %(row)s. Give each its own.")
                facts = {"text": excerpt(variant.sku), "row": first}
                return BadRow(variant.row, message % facts, record.rows)
            skus[variant.sku] = variant.row
    if key := record.key or ("" if skus else name_key(record.name)):
        if first := reading.keys.get(key):
            message = _("The name “%(text)s” is already on row %(row)s. Give each its own SKU.")
            if not key.startswith("name:"):
                message = _("The product “%(text)s” is already on row %(row)s. Remove one.")
            facts = {"text": excerpt(record.name or key), "row": first}
            report.repeats[record.row] = _identity(record)
            return BadRow(record.row, message % facts, record.rows)
        reading.keys[key] = record.row
    reading.skus.update(skus)
    if not skus:
        reading.bare_names.add(record.name)
    return None
