"""CSV text as a header and numbered rows. It knows nothing about products."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import NamedTuple

from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput
from dallah.shop.text import printable
from dallah.shop.transfer.records import BadRow

MAX_ROWS = 100_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_CELL = 100_000
HEADER_WITHIN = 30  # rows that are not blank

_MAX_LINES = 2_000_000  # a spreadsheet can add a million blank rows
_MAX_LINE = 1_000_000
_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)


class Line(NamedTuple):
    number: int
    cells: list[str]
    overlong: bool = False  # it has more cells than the header, so they may have shifted


class Table(NamedTuple):
    header: Line
    lines: list[Line]


class _Layout(NamedTuple):
    outer: str
    inner: str  # differs where a spreadsheet put each whole record in its first cell
    header: Line


def read_table(text: str, is_header: Callable[[str], bool]) -> Table:
    """The header is the early row, under any delimiter, with the most names that are known."""
    if text.count("\n") > _MAX_LINES:
        raise _too_many_rows()
    delimiters = _DELIMITERS
    if declared := _SEP_LINE.match(text):  # Excel obeys this line and does not show it
        text, delimiters = text[declared.end() :], declared[1].strip('"') + delimiters
    layout = _best_layout(text, delimiters, is_header)
    lines = []
    for line in _lines(text, layout.outer):
        if line.number > layout.header.number:
            lines.append(_unwrapped(line, layout.outer, layout.inner))
            if len(lines) > MAX_ROWS:
                raise _too_many_rows()
    names = _trimmed(layout.header.cells)
    lines = [line for line in lines if _trimmed(line.cells) not in ([], names)]
    return Table(Line(layout.header.number, names), _mark_overlong(lines, layout.header))


def _best_layout(text: str, delimiters: str, is_header: Callable[[str], bool]) -> _Layout:
    def merit(layout: _Layout) -> tuple[int, int, bool, int]:
        cells = layout.header.cells[:500]
        strays = sum(cell.endswith(tuple(_DELIMITERS)) for cell in cells)
        return sum(map(is_header, cells)), -strays, len(_trimmed(cells)) > 1, -layout.header.number

    layouts = []
    for outer in delimiters:
        with suppress(BadRow):  # likely the wrong delimiter; if not, the real reading reports it
            for line in islice(_lines(text, outer), HEADER_WITHIN):
                layouts.append(_Layout(outer, outer, _unwrapped(line, outer, outer)))
    for outer, _inner, line in layouts[:]:
        if len(_trimmed(line.cells)) == 1:
            layouts += [_Layout(outer, d, _unwrapped(line, outer, d)) for d in delimiters]
    if not layouts:
        next(_lines(text, delimiters[0]), None)
        raise BadInput(_("The file is empty. It needs a header row, then a row for each product."))
    return max(layouts, key=merit)


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    """The rows that are not blank."""
    source, start, number = StringIO(text), 0, 0
    while first := source.readline(_MAX_LINE):
        number += 1
        if len(first) == _MAX_LINE:
            raise _too_long(number)
        source.seek(start)
        try:
            cells = next(csv.reader(source, _Strict, delimiter=delimiter))
        except csv.Error as error:
            if "field limit" in str(error):
                raise _too_long(number) from None
            if first.count('"') % 2:
                raise BadRow(
                    number, _('A quotation mark (") is not closed. Close it or remove it.')
                ) from None
            # Its quotes pair up but text follows one, as in `"Big" mug`, which Excel accepts.
            source.seek(start + len(first))
            cells = _split(first, delimiter)
        start = source.tell()
        _check_size(number, cells)
        if any(cells) and any(cells := [cell and printable(cell).strip() for cell in cells]):
            yield Line(number, cells)


def _check_size(number: int, cells: list[str]) -> None:
    if len(cells) > MAX_COLUMNS:
        raise BadRow(
            number,
            _("The row has more than %(most)s cells. Delete the columns that are not needed.")
            % {"most": f"{MAX_COLUMNS:,}"},
        )
    if max(map(len, cells), default=0) > MAX_CELL:
        raise _too_long(number)


class _Strict(csv.excel):
    strict = True
    skipinitialspace = True


def _split(record: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([record], _Strict, delimiter=delimiter, strict=False))
    except csv.Error:
        return [record]


def _unwrapped(line: Line, outer: str, inner: str) -> Line:
    cells = _trimmed(line.cells)
    if outer == inner and len(cells) > 1:
        return line
    return Line(line.number, [cell.strip() for cell in _split(outer.join(cells), inner)])


def _trimmed(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _mark_overlong(lines: list[Line], header: Line) -> list[Line]:
    width, named = len(header.cells), len(_trimmed(header.cells))
    # Blank cells at the end are harmless as a habit of the whole file. On a few rows they
    # may have been pushed there by a comma in a price.
    habit = sum(len(line.cells) > width for line in lines) * 2 > len(lines)

    def overlong(cells: list[str]) -> bool:
        filled = len(_trimmed(cells))
        return filled > named or (len(cells) > width and not habit and _has_split_number(cells))

    return [line._replace(overlong=overlong(line.cells)) for line in lines]


def _has_split_number(cells: list[str]) -> bool:
    return bool(re.search(r"(^|\n)\d+\n\d{1,3}(\.\d+)?(\n|$)", "\n".join(cells)))


def _too_many_rows() -> BadInput:
    return BadInput(
        _("The file has more than %(most)s rows. Split it into smaller files.")
        % {"most": f"{MAX_ROWS:,}"}
    )


def _too_long(number: int) -> BadRow:
    return BadRow(
        number,
        _("A cell is longer than %(most)s characters. Shorten it, or close its quotation mark.")
        % {"most": f"{MAX_CELL:,}"},
    )
