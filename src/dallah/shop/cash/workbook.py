"""An XLSX workbook's sheets as CSV text, so that one reader serves both kinds of file."""

import csv
from collections.abc import Iterable
from contextlib import closing
from io import BytesIO, StringIO
from itertools import islice
from zipfile import ZipFile

from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput

MAX_UNPACKED = 8 * 2**20
MOST_PARTS = 200
MOST_SHEETS = 10
MOST_COLUMNS = 100
_LAST_ROW = 2**20  # Excel's
_EXACT = 10**15  # Excel keeps 15 digits


def sheets_as_text(content: bytes) -> list[str]:
    """Those that are not hidden, with each row on the line of its number."""
    from openpyxl import load_workbook  # 5 MB, which a server seldom needs

    try:
        _check_size(content)
        with closing(load_workbook(BytesIO(content), read_only=True, data_only=True)) as book:
            shown = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            texts = []
            for sheet in islice(shown, MOST_SHEETS):
                sheet.reset_dimensions()  # some programs misstate them
                texts.append(_as_text(sheet.iter_rows(max_col=MOST_COLUMNS, values_only=True)))
            return texts
    except BadInput:
        raise
    except Exception as error:  # openpyxl lets a damaged file raise nearly anything
        raise unreadable() from error


def unreadable() -> BadInput:
    return BadInput(
        _("This file cannot be read. Save it as XLSX or “CSV UTF-8”, with no password.")
    )


def _check_size(content: bytes) -> None:
    """`zipfile` never gives more of a part than its stated size, so that size can be trusted."""
    with ZipFile(BytesIO(content)) as archive:
        parts = archive.infolist()
    if len(parts) > MOST_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED:
        raise _too_large()


def _too_large() -> BadInput:
    return BadInput(
        _("The workbook holds more than %(most)s MB. Copy the rows into a new file.")
        % {"most": MAX_UNPACKED // 2**20}
    )


def _as_text(rows: Iterable[tuple[object, ...]]) -> str:
    text = StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for number, row in enumerate(rows):
        if number > _LAST_ROW or text.tell() > MAX_UNPACKED:  # one long string can fill many cells
            raise _too_large()
        writer.writerow(map(_cell, row) if row.count(None) < len(row) else ())
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).replace("\r", " ")
    if not abs(value) < _EXACT:
        return f"{value:.5E}"  # as Excel shows it, which the reader refuses as a code
    # So many places cannot be taken for thousands.
    return str(int(value)) if value == int(value) else f"{value:.12f}"
