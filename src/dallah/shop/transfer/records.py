"""Products as a file describes them, whatever its format. `None` and "" mean: not given."""

from dataclasses import dataclass, field
from typing import NamedTuple

from dallah.shop.catalog.edits import Count
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line


class Note(NamedTuple):
    row: int  # as a spreadsheet numbers it
    reason: str


class BadRow(BadInput):
    """A fault that lies in one row."""

    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


@dataclass
class VariantRecord:
    row: int
    sku: str = ""
    choices: list[str] = field(default_factory=list)  # one value for each option
    price: int | None = None  # 0 where the cell is blank
    compare_at: int | None = None  # 0 removes it
    grams: int | None = None
    barcode: str = ""
    count: Count | None = None
    must_count: bool = False  # the stock is tracked, even if the file has no `count`
    picture_url: str = ""


@dataclass
class ProductRecord:
    row: int
    variants: list[VariantRecord]
    # The file's own name for the product. Without one, the record stands for the single
    # variant that has its SKU, or else its name.
    key: str = ""
    name: str = ""
    name_en: str = ""
    description: str = ""
    published: bool | None = None
    taxable: bool | None = None
    options: list[str] = field(default_factory=list)
    category: tuple[str, ...] = ()  # from the top down
    pictures: dict[str, str] = field(default_factory=dict)  # address: alternative text
    warnings: list[Note] = field(default_factory=list)

    @property
    def skus(self) -> list[str]:
        return [variant.sku for variant in self.variants if variant.sku]


def excerpt(text: str) -> str:
    """Enough of a cell to recognise it in a message."""
    line = one_line(text[:500])
    return line if len(line) <= 60 else f"{line[:59]}…"
