"""A table whose columns have been recognised, read cell by cell."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput
from dallah.shop.text import folded_words, one_line
from dallah.shop.transfer.numbers import Numbers
from dallah.shop.transfer.records import BadRow, excerpt
from dallah.shop.transfer.table import Line, Table

T = TypeVar("T")

_NUMERIC = ("price", "compare_at", "stock", "grams")
_KEPT_AS_TEXT = re.compile(r"""'([0-9=+@-].*)|="(.*)\"""")  # how exports stop Excel converting
_SCIENTIFIC = re.compile(r"[0-9]([.,][0-9]+E\+?|E\+)[0-9]{1,3}", re.IGNORECASE)
_LOST_LETTERS = re.compile(r"\?{3,} \?{2,}|^\?{3,}|\ufffd")
_SWALLOWED_ROW = re.compile(r"[,;\t] ?\d[^\n]*\n[^\n]*[,;\t]")


def header_key(header: str) -> str:
    """The same for headers that differ only in case, spacing, punctuation or Arabic spelling."""
    words = "".join(word.removeprefix("ال") for word in folded_words(header[:200]))
    return words + "".join(sign for sign in header if sign in "$€£")


def header_keys(names: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """From each field's possible headers to the field for each header's key."""
    return {header_key(header): field for field, headers in names.items() for header in headers}


class Sheet:
    def __init__(self, table: Table, fields: Mapping[str, str], currency: str) -> None:
        self.header = table.header
        self.columns: dict[str, int] = {}
        self.unread: list[str] = []
        for index, name in enumerate(table.header.cells):
            field = fields.get(header_key(name))
            if field is None:
                self.unread += [name] if name else []
            elif (first := self.columns.setdefault(field, index)) != index:
                raise BadRow(
                    table.header.number,
                    _("The columns “%(first)s” and “%(second)s” mean the same. Remove one.")
                    % {"first": excerpt(table.header.cells[first]), "second": excerpt(name)},
                )
        self.rows = [Row(self, line) for line in table.lines]
        sound = (row for row in self.rows if not row.line.overlong)
        self.numbers = Numbers(currency, (row[field] for row in sound for field in _NUMERIC))


class Row:
    """`row["name"]` is a cell's text, empty where the column or the cell is absent."""

    def __init__(self, sheet: Sheet, line: Line) -> None:
        self._sheet = sheet
        self.line = line
        self.number = line.number

    def __contains__(self, field: str) -> bool:
        return field in self._sheet.columns

    def __getitem__(self, field: str) -> str:
        index = self._sheet.columns.get(field)
        return "" if index is None or index >= len(self.line.cells) else self.line.cells[index]

    def check_width(self) -> None:
        if self.line.overlong:
            raise BadRow(
                self.number,
                _("The row has more cells than the header. Quote any text or price with a comma."),
            )

    def read(self, field: str, parse: Callable[[str], T]) -> T | None:
        """`None` for a blank cell. A refusal gains the row, the column and the cell."""
        if not self[field]:
            return None
        try:
            return parse(self[field])
        except BadInput as refusal:
            column = excerpt(self._sheet.header.cells[self._sheet.columns[field]])
            facts = {"column": column, "text": excerpt(self[field]), "why": refusal}
            raise BadRow(self.number, _("%(column)s “%(text)s”: %(why)s") % facts) from None

    def price(self, field: str) -> int | None:
        """`None` without the column, and 0 for a blank cell."""
        return (self.read(field, self._sheet.numbers.price) or 0) if field in self else None

    def quantity(self, field: str) -> int | None:
        return self.read(field, self._sheet.numbers.quantity)

    def grams(self, field: str) -> int | None:
        return self.read(field, self._sheet.numbers.grams)

    def code(self, field: str) -> str:
        return self.read(field, _code) or ""

    def name(self, field: str) -> str:
        return self.read(field, _name) or ""

    def path(self, field: str) -> tuple[str, ...]:
        """`Drinks > Coffee`."""
        return tuple(filter(None, map(str.strip, self.name(field).split(">"))))


def _code(text: str) -> str:
    code = _name(text)
    if kept := _KEPT_AS_TEXT.fullmatch(code):
        code = (kept[1] or kept[2]).strip()
    if _SCIENTIFIC.fullmatch(code):
        raise BadInput(
            _("A spreadsheet shortened this code. Format the column as text and enter it again.")
        )
    return code


def _name(text: str) -> str:
    if _SWALLOWED_ROW.search(text[:1000]):
        raise BadInput(_('A quotation mark (") is not closed. Close it or remove it.'))
    if _LOST_LETTERS.search(text):
        raise BadInput(_("Its letters were lost in saving. Save the original as “CSV UTF-8”."))
    return one_line(text)
