"""Importing a file, beside a running shop."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from dallah.shop.store.models import current_store
from dallah.shop.transfer import redirect_list
from dallah.shop.transfer.columns import Columns, Recognised, check_columns
from dallah.shop.transfer.formats import simple
from dallah.shop.transfer.opening import open_table
from dallah.shop.transfer.reading import read_products
from dallah.shop.transfer.records import BadRow
from dallah.shop.transfer.report import Report
from dallah.shop.transfer.running import Progress, Runner
from dallah.shop.transfer.table import Table

_YOUNG_OBJECTS = 50_001


@dataclass(frozen=True)
class Options:
    pictures: bool = True
    reset_stock: bool = False  # take even a quantity that the shop has seen before
    sheet: str = ""
    mapping: Mapping[str, str] = field(default_factory=dict)  # see `Columns`


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Millions of objects come and go, and looking for cycles among them is slow."""
    usual = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS, *usual[1:])
    try:
        yield
    finally:
        if usual[0] != _YOUNG_OBJECTS:  # or else another import will put it back
            gc.set_threshold(*usual)


def import_file(
    content: bytes,
    options: Options | None = None,
    *,
    actor: str,
    dry_run: bool = False,
    resume: Progress | None = None,
    progress: Callable[[Progress], object] = lambda reached: None,
    opened: Callable[[Table, Recognised], object] = lambda table, recognised: None,
) -> Report:
    """Raises `BadInput`, with nothing written, if the file as a whole is refused.

    After a batch, `progress` is called inside its transaction. What it heard last can be given
    as `resume`. `opened` sees the columns before they are judged.
    """
    options, store = options or Options(), current_store()
    columns = Columns(store.currency, options.mapping)
    table = open_table(content, columns, options.sheet)
    del content
    recognised = columns.recognise(table.header)
    if not recognised.fits and redirect_list.fits(table.header):
        return redirect_list.import_redirects(table, dry_run=dry_run)
    opened(table, recognised)
    check_columns(table.header, recognised)
    if not table.lines:
        raise BadRow(table.header.number, _("There are no products under the header."))
    report = Report(recognised.format.NAME)
    with _seldom_collecting():
        reading = read_products(table, recognised, store.currency, store.time_zone, report)
        table.lines.clear()  # the records have all that is needed now
        runner = Runner(reading, report, store.currency, progress, reset_stock=options.reset_stock)
        runner.run(
            None if dry_run else actor,
            resume or Progress(),
            pictures=options.pictures,
            lone_names=recognised.format is simple,
        )
    report.skipped.sort()
    report.warnings.sort()
    return report
