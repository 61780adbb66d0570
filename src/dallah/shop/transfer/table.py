"""Rows of cells as a header and numbered lines. It knows nothing about products."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput
from dallah.shop.text import printable
from dallah.shop.transfer import limits
from dallah.shop.transfer.csv_rows import csv_rows, split
from dallah.shop.transfer.records import BadRow

Rows = Iterable[tuple[int, list[str]]]
IsHeader = Callable[[str], bool]

_MAX_LINES = 3_000_000  # a spreadsheet can add a million blank rows
_DELIMITERS = ",;\t|"
_SEP_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t ]*\n', re.IGNORECASE)
_SPLIT_NUMBER = re.compile(r"(^|\0)\d+\0\d{1,3}(\.\d+)?(\0|$)")
_WORDY = re.compile(r"[^\W\d]{2}")


class Line(NamedTuple):
    number: int
    packed: bytes  # a list of strings for each row would take ten times the file's size
    width: int  # with the blank cells at its end, which are not packed
    overlong: bool = False  # it has more cells than the header, so they may have shifted

    @property
    def cells(self) -> list[str]:
        return self.packed.decode().split("\0")


class Table(NamedTuple):
    header: Line
    lines: list[Line]


class _Layout(NamedTuple):
    outer: str
    inner: str  # differs where a spreadsheet put each whole record in its first cell
    header: Line


def read_table(content: str | bytes, is_header: IsHeader) -> Table:
    """CSV. The header is the early row, under any delimiter, with the most names that are known."""
    text = content.encode() if isinstance(content, str) else content
    if text.count(b"\n") > _MAX_LINES:
        raise limits.too_many_rows()
    delimiters = _DELIMITERS
    if declared := _SEP_LINE.match(text):  # Excel obeys this line and does not show it
        text, delimiters = text[declared.end() :], declared[1].decode().strip('"') + delimiters
    plain = []
    for outer in delimiters:
        with suppress(BadRow):  # likely the wrong delimiter; if not, the real reading reports it
            for line in islice(_lines(csv_rows(text, outer)), limits.HEADER_WITHIN):
                plain.append(_Layout(outer, outer, line))
    if not plain:
        next(csv_rows(text, delimiters[0]), None)
        raise empty_file()
    layout = _best_layout(plain, delimiters, is_header)
    return _table(layout, _lines(csv_rows(text, layout.outer)), is_header)


def header_among(rows: Rows, is_header: IsHeader) -> Line | None:
    """Of a workbook's sheet. It reads only the first rows."""
    layout = _sheet_layout(list(islice(_lines(rows), limits.HEADER_WITHIN)), is_header)
    return layout.header if layout else None


def table_of(rows: Rows, is_header: IsHeader) -> Table:
    lines = _lines(rows)
    early = list(islice(lines, limits.HEADER_WITHIN))
    if not (layout := _sheet_layout(early, is_header)):
        raise empty_file()
    return _table(layout, chain(early, lines), is_header)


def empty_file() -> BadInput:
    return BadInput(_("The file is empty. It needs a header row, then a row for each product."))


def _lines(rows: Rows) -> Iterator[Line]:
    cells_seen = 0
    for number, cells in rows:
        cells_seen += len(cells)
        if cells_seen > limits.MAX_CELLS:
            raise limits.too_much()
        if (line := _line(number, cells)).packed:
            yield line


def _line(number: int, cells: list[str]) -> Line:
    whole = "".join(cells)
    if not whole.isprintable() and len(printable(whole)) < len(whole):
        cells = [cell and printable(cell) for cell in cells]
    return Line(number, "\0".join(map(str.strip, cells)).rstrip("\0").encode(), len(cells))


def _sheet_layout(early: list[Line], is_header: IsHeader) -> _Layout | None:
    plain = [_Layout("", "", line) for line in early]
    return _best_layout(plain, _DELIMITERS, is_header) if plain else None


def _best_layout(plain: list[_Layout], delimiters: str, is_header: IsHeader) -> _Layout:
    def merit(layout: _Layout) -> tuple[int, int, int, int]:
        cells = layout.header.cells[:500]
        strays = sum(cell.endswith(tuple(_DELIMITERS)) for cell in cells)
        # Where no name is known, the header is the first row that is filled with short words.
        wordy = sum(len(cell) < 60 and bool(_WORDY.search(cell)) for cell in cells)
        known = sum(is_header(cell) for cell in set(cells) if cell)
        return known, -strays, wordy if len(cells) > 1 else -1, -layout.header.number

    wrapped = [
        _Layout(outer, inner, _unwrapped(line, outer, inner))
        for outer, _same, line in plain
        if b"\0" not in line.packed
        for inner in delimiters
        if inner.encode() in line.packed
    ]
    return max([*plain, *wrapped], key=merit)


def _unwrapped(line: Line, outer: str, inner: str) -> Line:
    if not inner or (outer == inner and b"\0" in line.packed):
        return line
    return _line(line.number, split((outer or ",").join(line.cells), inner))


def _table(layout: _Layout, lines: Iterable[Line], is_header: IsHeader) -> Table:
    header, kept = layout.header, []
    for count, line in enumerate(line for line in lines if line.number > header.number):
        if count >= limits.MAX_ROWS:
            raise limits.too_many_rows()
        line = _unwrapped(line, layout.outer, layout.inner)
        if line.packed not in (b"", header.packed):
            kept.append(line)
    if kept and _is_second_header(kept[0], is_header):
        del kept[0]
    _mark_overlong(kept, header)
    return Table(header, kept)


def _is_second_header(line: Line, is_header: IsHeader) -> bool:
    """The header again, in another language. A product's row has a number in it."""
    cells = set(line.cells[:500]) - {""}
    known = sum(map(is_header, cells))
    return known > 2 and known * 4 >= len(cells) and all(map(_WORDY.search, cells))


def _mark_overlong(lines: list[Line], header: Line) -> None:
    named = len(header.cells)
    # Blank cells at the end are harmless as a habit of the whole file. On a few rows they
    # may have been pushed there by a comma in a price.
    habit = sum(line.width > header.width for line in lines) * 2 > len(lines)
    for at, line in enumerate(lines):
        pushed = line.width > header.width and not habit
        if line.packed.count(0) >= named or (pushed and _SPLIT_NUMBER.search(line.packed.decode())):
            lines[at] = line._replace(overlong=True)
