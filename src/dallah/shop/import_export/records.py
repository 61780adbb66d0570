"""Products as a file describes them, in any format. None means that a field was not given."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cache
from hashlib import sha256
from operator import attrgetter
from typing import Any, NamedTuple

from django.utils.translation import get_language_bidi
from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import Count
from dallah.shop.catalog.models import OptionValue
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line

Path = tuple[str, ...]  # a category's names, from the top down
# The count of a variant that has no quantity in the file, but a status that says "sold out".
# No real `seen` is negative. `ImportedCount` stores this value, so it must not change.
SOLD_OUT = Count(0, seen=-1)
# In the shop's own export, a further variant's row has its product's name, this, and its choices.
LABEL_JOINT = " › "

_MOST_ROWS_LISTED = 8


class Note(NamedTuple):
    row: int  # as a spreadsheet numbers it
    reason: str


class BadRow(BadInput):
    """An error in one row. `rows` lists all the rows that are skipped because of it."""

    product_name = ""

    def __init__(self, row: int, message: str, rows: list[int] | None = None) -> None:
        super().__init__(message)
        self.row, self.rows = row, rows or [row]


class Baseline(NamedTuple):
    """What a row of the shop's own export held when it was written. See `baseline`."""

    export: str
    product_id: int
    variant_id: int
    quantity: int | None
    of_variant: str
    of_product: str


class _Record:
    """A dataclass that is pickled as its constructor's arguments, which takes half the time."""

    __slots__ = ()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        kind: Any = type(self)
        return kind, _values_getter(kind)(self)


@cache
def _values_getter(kind: Any) -> Callable[[Any], tuple[Any, ...]]:
    return attrgetter(*(each.name for each in fields(kind)))


@dataclass(slots=True)
class VariantRecord(_Record):
    row: int
    sku: str = ""
    choices: list[str] = field(default_factory=list)  # one value for each option
    price: int | None = None  # 0 where the cell is blank
    # Other columns of `Variant`, by name. One that is left out stays as it is.
    columns: dict[str, int | str | datetime | None] = field(default_factory=dict)
    count: Count | None = None  # `seen` is the stock when the shop exported the file
    must_count: bool = False  # the stock is tracked, even if the file has no `count`
    picture_url: str | None = None
    baseline: Baseline | None = None
    is_available: bool = False  # its status says so, and the file has no `count`


@dataclass(slots=True)
class ProductRecord(_Record):
    row: int
    variants: list[VariantRecord]
    # The file's own name for the product. Without one, the record stands for the single
    # variant that has its SKU, or else its name.
    key: str = ""
    slug: str = ""
    name: str = ""
    columns: dict[str, Any] = field(default_factory=dict)  # other columns of `Product`
    published: bool | None = None
    options: list[str] = field(default_factory=list)
    english: dict[tuple[int, str], str] = field(default_factory=dict)  # by option and value, or ""
    categories: list[Path] | None = None
    pictures: dict[str, str] | None = None  # address: alternative text
    description_pictures: dict[str, str] | None = None  # they join the gallery
    brand: OptionValue | None = None  # an empty name removes it
    stand_in_price: int = 0  # of a product whose variants the file leaves out
    exact: bool = False  # from the shop's own export: its lists replace the stored ones
    clears_english: bool = False  # a tag, attribute or add-on without an English name loses it
    baseline: Baseline | None = None  # of the row that has the product's own fields
    was_repeat: bool = False  # it was once refused as a repeat, so its name does not identify it
    place: int = 0  # in the order of importing
    rows: list[int] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)

    @property
    def skus(self) -> list[str]:
        return [variant.sku for variant in self.variants if variant.sku]


def name_key(name: str) -> str:
    """The `import_key` of a product that its file knows by name alone."""
    return f"name:{sha256(name.encode()).hexdigest()[:32]}"


def note_on_rows(rows: Sequence[int], reason: str) -> Note:
    """Return one note for several variants of a product, so that they do not crowd others out."""
    if len(rows) > 1:
        listed = _(", ").join(map(str, rows[1 : _MOST_ROWS_LISTED + 1]))
        facts = {"rows": listed, "count": len(rows) - 1}
        if len(rows) - 1 <= _MOST_ROWS_LISTED:
            reason += " " + _("The same holds for these rows: %(rows)s.") % facts
        else:
            reason += " " + _("Further rows like it: %(count)s, starting with %(rows)s.") % facts
    return Note(rows[0], reason)


def shortened(text: str) -> str:
    """Return enough of a cell to recognise it."""
    line = one_line(text[:500])
    return line if len(line) <= 60 else f"{line[:59]}…"


def excerpt(text: str) -> str:
    """Shorten a cell to quote it in a message.

    Text that runs against the message's direction is isolated, so that it cannot reorder the
    words around it.
    """
    line = shortened(text)
    opposite = {"L"} if get_language_bidi() else {"AL", "R"}
    is_opposite = not opposite.isdisjoint(map(unicodedata.bidirectional, line))
    return f"\N{FIRST STRONG ISOLATE}{line}\N{POP DIRECTIONAL ISOLATE}" if is_opposite else line
