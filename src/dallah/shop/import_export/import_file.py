"""Imports a product file while the shop keeps serving."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any, NamedTuple

from django.utils.translation import gettext as _

from dallah.infra.filesystem.disk_space import is_disk_full
from dallah.infra.processes.capped import OverCap, run_capped, scratch_file
from dallah.shop.import_export import limits, redirect_list
from dallah.shop.import_export.columns import Columns, check_columns
from dallah.shop.import_export.file_kinds import is_workbook
from dallah.shop.import_export.formats import simple
from dallah.shop.import_export.history_reader import HistoryRequest, ParsedHistory, history_reader
from dallah.shop.import_export.open_table import open_table
from dallah.shop.import_export.parsing import ParsedFile, read_products
from dallah.shop.import_export.records import BadRow
from dallah.shop.import_export.report import ImportReport
from dallah.shop.import_export.runner import Progress, Runner
from dallah.shop.import_export.since_preview import Previewed
from dallah.shop.import_export.table import Table
from dallah.shop.import_export.three_way import MergeRules
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.search.index import compact_index
from dallah.shop.store.models import current_store
from dallah.shop.transfer.models import Kind

_YOUNG_OBJECTS = 50_001
# Text of this size cannot grow much, and is read in less time than a capped process takes to start.
_SMALL_TEXT = 256 * 1024


@dataclass(frozen=True)
class Options:
    pictures: bool = True
    reset_stock: bool = False  # take even a quantity that the shop has seen before
    sheet: str = ""
    mapping: Mapping[str, str] = field(default_factory=dict)  # see `Columns`
    kind: str = ""  # a `Kind`; without one, the headers decide
    # Of a table that was downloaded from another shop: that shop's `count`, and the `unread` data.
    fetched: Mapping[str, Any] = field(default_factory=dict)
    overwrite: bool = False  # an edited export wins its clashes with the shop


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Make garbage collection rarer, since an import creates millions of short-lived objects."""
    usual = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS, *usual[1:])
    try:
        yield
    finally:
        if usual[0] != _YOUNG_OBJECTS:  # or else another import will put it back
            gc.set_threshold(*usual)


class _Files(NamedTuple):
    """The scratch files of one import."""

    source: IO[bytes]
    text: IO[bytes]
    lines: IO[bytes]
    records: IO[bytes]


class _Contents(NamedTuple):
    """What a file turned out to hold."""

    table: Table
    fields: list[str]  # each column's
    report: ImportReport
    reading: ParsedFile | ParsedHistory | BadInput | None  # `None` for a list of redirects


def import_file(
    file: IO[bytes],
    options: Options,
    *,
    actor: str,
    dry_run: bool = False,
    resume: Progress | None = None,
    previewed: Previewed | None = None,
    progress: Callable[[Progress], object] = lambda reached: None,
    recognised: Callable[[str], object] = lambda kind: None,
    opened: Callable[[Table, list[str]], object] = lambda table, fields: None,
    finished: Callable[[Table, list[str], ImportReport], object] = lambda table, fields, report: (
        None
    ),
) -> ImportReport:
    """Import `file`. Raises `BadInput`, with nothing written, if it is refused as a whole.

    After a batch, `progress` is called inside its transaction. What it heard last can be given
    as `resume`. `opened` sees the table and each column's field before they are judged, and
    `finished` sees them with the report. The table cannot be read once this function returns.
    With a dry run's `previewed`, nothing that has changed since that run is overwritten.
    Before the callbacks, `recognised` is told if the file holds customers or orders.
    """
    store = current_store()
    with ExitStack() as stack:
        files = _Files(*(stack.enter_context(scratch_file()) for _name in _Files._fields))
        shop = store.currency, store.time_zone, store.country
        request = HistoryRequest(options.kind, options.mapping, options.fetched, *shop)
        contents = _read_safely(file, files, options, request)
        table, fields, report, reading = contents
        if report.kind != Kind.PRODUCTS:
            recognised(report.kind)
        if reading is None:
            report = redirect_list.import_redirects(table, dry_run=dry_run)
        elif isinstance(reading, ParsedHistory):
            opened(table, fields)
            reading.run(dry_run=dry_run, resume=resume or Progress(), progress=progress)
        else:
            opened(table, fields)
            if isinstance(reading, BadInput):
                raise reading
            rules = MergeRules(store.currency, options.reset_stock, options.overwrite)
            runner = Runner(reading, report, rules, progress, previewed)
            with _seldom_collecting():
                runner.run(
                    None if dry_run else actor,
                    resume or Progress(),
                    pictures=options.pictures,
                    lone_names=report.format == simple.NAME,
                )
            compact_index(0 if dry_run else report.created + report.updated)
            # Shopify's tracker, even alone, says whether stock is counted.
            report.lacks_quantities = report.created > 0 and {"stock", "tracker"}.isdisjoint(fields)
            report.skipped.sort()
            report.warnings.sort()
        finished(table, fields, report)
    return report


def _read_safely(
    file: IO[bytes], files: _Files, options: Options, request: HistoryRequest
) -> _Contents:
    read = partial(_read, files, options, request)
    try:
        while piece := file.read(2**20):
            files.source.write(piece)
            if files.source.tell() > limits.MAX_BYTES:
                raise limits.too_large()
        if files.source.tell() <= _SMALL_TEXT and not is_workbook(files.source):
            return read()
        return run_capped(read, with_django=True)
    except OverCap:
        raise limits.too_much() from None
    except OSError as error:
        if not is_disk_full(error):
            raise
        for each in files:
            with suppress(OSError):  # closing tries once more to write what is left
                each.close()
        raise Conflict(
            _("The server's disk has no room to read this file. Free some space, or split it.")
        ) from None
    finally:
        for each in (files.source, files.text):  # to give their room on the disk back
            each.close()


def _read(files: _Files, options: Options, request: HistoryRequest) -> _Contents:
    """Read and check the whole file. It uses no database, so it can run in a capped process."""
    currency, zone, history = request.currency, request.zone, history_reader()
    columns = Columns(currency, options.mapping, history.is_header)
    table = open_table(files.source, columns, options.sheet, text=files.text, lines=files.lines)
    if read := history.read_history(table, request, files.records):
        return _Contents(table, *read)
    recognised = columns.recognise(table.header)
    if not recognised.fits and redirect_list.fits(table.header):
        return _Contents(table, [], ImportReport(), None)
    report = ImportReport(recognised.format.NAME)
    try:
        check_columns(table.header, recognised)
        if not table.lines:
            raise BadRow(table.header.number, _("There are no products under the header."))
        with _seldom_collecting():
            reading = read_products(table, recognised, currency, zone, report, files.records)
    except BadInput as refusal:  # the caller still shows the columns, for the merchant to choose
        return _Contents(table, recognised.fields, report, refusal)
    return _Contents(table, recognised.fields, report, reading)
