"""CSV that Excel opens as it was meant: in UTF-8, with text as text and amounts as numbers."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from decimal import Decimal

Cell = str | int | Decimal | date | None

# An invisible left-to-right mark. A cell that starts with it is text to every spreadsheet, and,
# unlike an apostrophe or ="…", it neither shows nor is a formula itself.
TEXT_MARK = "\u200e"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# Digits that a spreadsheet would round, strip of their zeros, or turn into a date.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_NUMBER_LIKE = re.compile(
    rf"\s*[\d.($][\d\s.,:/%()e+\-]*|{_MONTH}[ /-]?\d{{1,4}}|\d{{1,2}}[ /-]?{_MONTH}|true|false",
    re.IGNORECASE,
)
# Where Excel splits at semicolons, what follows one of these would start a cell of its own.
_INNER_FORMULA = re.compile(r"([;\t\r\n])(?=[\s\"]*[=+\-@])")
_CHARACTERS_AT_ONCE = 2**16


def csv_bytes(rows: Iterable[Iterable[Cell]]) -> bytes:
    """Give amounts as `Decimal`, and times in the zone that they are to be read in."""
    return b"".join(csv_chunks(rows))


def csv_chunks(rows: Iterable[Iterable[Cell]]) -> Iterator[bytes]:
    """The same file, a few rows at a time."""
    yield BOM_UTF8
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow([_written(cell) for cell in row])
        if text.tell() >= _CHARACTERS_AT_ONCE:
            yield text.getvalue().encode(errors="replace")
            text.seek(0)
            text.truncate()
    yield text.getvalue().encode(errors="replace")


def _written(cell: Cell) -> str:
    if cell is None or cell == "":
        return ""
    if isinstance(cell, str):
        text = _INNER_FORMULA.sub(rf"\1{TEXT_MARK}", cell)
        return TEXT_MARK + text if _FORMULA.match(text) or _NUMBER_LIKE.fullmatch(text) else text
    if isinstance(cell, datetime):
        return f"{cell:%Y-%m-%d %H:%M}"
    return f"{cell:f}" if isinstance(cell, Decimal) else str(cell)
