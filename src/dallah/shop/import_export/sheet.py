"""Gives access to a table's cells by field name, once its columns are recognised."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TypeVar

from django.utils.translation import gettext as _

from dallah.shop.import_export.numbers import Numbers
from dallah.shop.import_export.records import BadRow, Note, excerpt
from dallah.shop.import_export.table import Line, Table
from dallah.shop.import_export.xlsx_slices import NO_RESULT
from dallah.shop.money import decimal_string
from dallah.shop.refusal import BadInput
from dallah.shop.text import folded_words, one_line

T = TypeVar("T")

_NUMERIC = (
    *("price", "current_price", "compare_at", "sale_price"),
    *("stock", "grams", "kilograms", "weight"),
)
_KEPT_AS_TEXT = re.compile(r"""'([0-9=+@-].*)|="(.*)\"""")  # how exports stop Excel converting
_SCIENTIFIC = re.compile(r"[0-9]([.,٫][0-9]+)?E\+[0-9]{1,3}|[0-9][.,][0-9]+E[0-9]{2}", re.I)
_DATE = re.compile(r"[0-9]{4}-[0-9-]{5}T[0-9:]{8}")
# All but the first three are UTF-8 that a spreadsheet opened as Windows-1252 or Windows-1256.
_LOST_LETTERS = re.compile(
    r"\?{3,} \?{2,}|^\?{3,}|\ufffd|(?:[ØÙ][¢-¹‚-›ƒˆŠ]){2}|(?:[طظ][¢-ª¬-¹‚„-‡‰ƒˆٹ]){2}|Ã[¡-º]|â€"
)
_MAY_HAVE_LOST_LETTERS = re.compile("[?\ufffd¡-º‚-›ƒˆŠٹ€]")  # a much quicker test
_SWALLOWED_ROW = re.compile(r"[,;\t] ?\d[^\n]*\n[^\n]*[,;\t]")
_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"}


@lru_cache(maxsize=8192)
def _key(header: str) -> str:
    words = "".join(word.removeprefix("ال") for word in folded_words(header))
    return words + "".join(sign for sign in header if sign in "$€£%")


def header_key(header: str) -> str:
    """Normalise a header, ignoring case, spacing, punctuation and Arabic spelling variants."""
    return _key(header[:200])


def header_keys(names: Mapping[str, Iterable[str]]) -> dict[str, str]:
    """Invert a mapping of fields to headers, giving the field for each `header_key`."""
    return {header_key(header): field for field, headers in names.items() for header in headers}


class Sheet:
    def __init__(
        self,
        table: Table,
        fields: Mapping[str, str],
        currency: str,
        chosen: Mapping[int, str] | None = None,
    ) -> None:
        """`fields` is by `header_key`. `chosen`, by a column's place, overrules it."""
        self.header, self.lines = table.header, table.lines
        self.names = self.header.cells
        self.columns: dict[str, int] = {}
        self.unread: list[int] = []  # the places of the columns that no field takes
        for index, field in enumerate(fields_of(self.names, fields, chosen or {})):
            name = self.names[index]
            if not field:
                self.unread.append(index)
            elif (first := self.columns.setdefault(field, index)) != index:
                raise BadRow(
                    self.header.number,
                    _("The columns “%(first)s” and “%(second)s” mean the same. Remove one.")
                    % {"first": excerpt(self.names[first]), "second": excerpt(name)},
                )
        self.blanks = [""] * len(self.names)
        self.numbers = Numbers(currency, self.cells(*_NUMERIC))

    @property
    def rows(self) -> Iterator["Row"]:
        return map(self.row, self.lines)

    def row(self, line: Line) -> "Row":
        cells = line.cells + self.blanks
        row = Row(zip(self.columns, map(cells.__getitem__, self.columns.values()), strict=True))
        row.sheet, row.line, row.number, row.warnings = self, line, line.number, []
        return row

    def name_of(self, field: str) -> str:
        """Return the header of a field's column. A format may also fill a field that has none."""
        return self.names[self.columns[field]] if field in self.columns else field

    def row_at(self, offset: int) -> "Row":
        return self.row(self.lines.at(offset))

    def unread_names(self, passed_over: Collection[str]) -> list[str]:
        """Name each column that has a value in some row, and is not read or is `passed_over`.

        One without a header is named by its place, as `#3`.
        """
        blank = unread = set(self.unread).difference(self.columns.values())
        for line in self.lines if blank else ():
            cells = line.cells
            if not (blank := {at for at in blank if at >= len(cells) or not cells[at]}):
                break
        places = (unread - blank) | {
            self.columns[field] for field in self.columns.keys() & passed_over
        }
        return [self.names[at] or f"#{at + 1}" for at in sorted(places)]

    def cells(self, *fields: str) -> Iterator[str]:
        """Lazily yield these fields' non-empty cells, from every row."""
        for row in self.rows:
            yield from () if row.line.overlong else filter(None, map(row.get, fields))


def fields_of(names: list[str], fields: Mapping[str, str], chosen: Mapping[int, str]) -> list[str]:
    """Each column's field, or ""."""
    taken = set(chosen.values())
    guesses = (fields.get(header_key(name), "") if name else "" for name in names)
    return [chosen.get(at, "" if each in taken else each) for at, each in enumerate(guesses)]


class Row(dict[str, str]):
    """`row["name"]` is a cell's text, empty where the column or the cell is absent."""

    __slots__ = ("line", "number", "sheet", "warnings")
    sheet: Sheet
    line: Line
    number: int
    warnings: list[Note]  # about the cells that have been read

    def __missing__(self, field: str) -> str:
        return ""

    def check_width(self) -> None:
        if self.line.overlong:
            raise BadRow(
                self.number,
                _("The row has more cells than the header. Quote any text or price with a comma."),
            )

    def read(self, field: str, parse: Callable[[str], T]) -> T | None:
        """Parse a cell, or return None if it is blank. An error names the row, column and text."""
        if not (text := self.get(field)):
            return None
        try:
            if text[0] == "#":
                _check_formula(text)
            return parse(text)
        except BadInput as refusal:
            column = excerpt(self.sheet.name_of(field))
            facts = {"column": column, "text": excerpt(text), "why": refusal}
            raise BadRow(self.number, _("%(column)s “%(text)s”: %(why)s") % facts) from None

    def price(self, field: str) -> int | None:
        """`None` without the column, and 0 for a blank cell."""
        return (self.read(field, self.sheet.numbers.price) or 0) if field in self else None

    def rounded_price(self, field: str) -> int | None:
        """As `price`, but one with too many decimals is rounded, with a warning."""
        if field not in self:
            return None
        amount, is_rounded = self.read(field, self.sheet.numbers.rounded_price) or (0, False)
        if is_rounded:
            shown = decimal_string(amount, self.sheet.numbers.currency)
            reason = _("The amount %(text)s was rounded to %(amount)s.")
            self.warn(reason % {"text": excerpt(self[field]), "amount": shown})
        return amount

    def warn(self, reason: str) -> None:
        self.warnings.append(Note(self.number, reason))

    def quantity(self, field: str) -> int | None:
        return self.read(field, self.sheet.numbers.quantity)

    def code(self, field: str, *, exact: bool = False) -> str:
        return self.read(field, _exact_code if exact else _code) or ""

    def name(self, field: str) -> str:
        return self.read(field, _name) or ""


def _check_formula(text: str) -> None:
    if text == NO_RESULT:
        raise BadInput(_("The formula has no result yet. Open the file in Excel and save it."))
    if text in _ERRORS:
        raise BadInput(_("The cell's formula has failed. Fix it, or type the value."))


def _code(text: str) -> str:
    if text[0] in "'=" and (kept := _KEPT_AS_TEXT.fullmatch(text)):
        text = kept[1] or kept[2]
    return _exact_code(text)


def _exact_code(text: str) -> str:
    code = _name(text)
    if _SCIENTIFIC.fullmatch(code):
        raise BadInput(
            _("A spreadsheet shortened this code. Format the column as text and enter it again.")
        )
    if _DATE.fullmatch(code):
        raise BadInput(
            _("A spreadsheet made this a date. Format the column as text and enter it again.")
        )
    return code


def _name(text: str) -> str:
    if "\n" in text and _SWALLOWED_ROW.search(text[:1000]):
        raise BadInput(_('A quotation mark (") is not closed. Close it or remove it.'))
    if _MAY_HAVE_LOST_LETTERS.search(text) and _LOST_LETTERS.search(text):
        raise BadInput(_("Its letters were lost in saving. Save the original as “CSV UTF-8”."))
    return one_line(text)
