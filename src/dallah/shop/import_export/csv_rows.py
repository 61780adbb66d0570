"""Reads CSV text row by row, reporting malformed rows by number."""

import csv
import os
from collections.abc import Iterator
from typing import IO

from django.utils.translation import gettext as _

from dallah.shop.import_export.limits import (
    MAX_CELL,
    MAX_COLUMNS,
    MAX_ROW_BYTES,
    too_long,
    too_wide,
)
from dallah.shop.import_export.records import BadRow


class _Strict(csv.excel):
    strict = True
    skipinitialspace = True


def csv_rows(source: IO[bytes], delimiter: str, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each row from byte `start` that is not blank, with the number that a spreadsheet shows."""
    size, number = source.seek(0, os.SEEK_END), 0
    reached = source.seek(start)  # it is counted, since each `tell` is a system call

    def lines() -> Iterator[str]:
        nonlocal reached
        while line := source.readline(MAX_ROW_BYTES + 1):
            reached += len(line)
            if reached - start > MAX_ROW_BYTES:
                raise too_long(number)
            yield line.decode()

    reader = csv.reader(lines(), _Strict, delimiter=delimiter)
    while start < size:
        number += 1
        try:
            cells = next(reader)
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(number) from None
            source.seek(start)
            cells = _loosely(source.readline().decode(), delimiter, number)
            reached = source.tell()
            reader = csv.reader(lines(), _Strict, delimiter=delimiter)
        if len(cells) > MAX_COLUMNS:
            raise too_wide(number)
        if reached - start > MAX_CELL and max(map(len, cells)) > MAX_CELL:
            raise too_long(number)
        start = reached
        if any(cells):
            yield number, cells


def _loosely(line: str, delimiter: str, number: int) -> list[str]:
    """Parse a line with text after a closing quote, as in `"Big" mug`, which Excel accepts."""
    if line.count('"') % 2:
        raise BadRow(number, _('A quotation mark (") is not closed. Close it or remove it.'))
    return split(line, delimiter)


def split(record: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([record], _Strict, delimiter=delimiter, strict=False))
    except csv.Error:
        return [record]
