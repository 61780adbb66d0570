"""The summary of what an import did, or would do in a dry run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dallah.shop.import_export.records import BadRow, Note, shortened
from dallah.shop.import_export.since_preview import Previewed

MOST_SAMPLES = 20


class Sample(NamedTuple):
    """A product to show in a preview."""

    row: int
    name: str
    details: list[str]


@dataclass
class ImportReport:
    """`products` and `variants` count what the file has that is accepted, changed or not."""

    format: str = ""
    kind: str = "products"
    products: int = 0
    variants: int = 0
    redirects: int = 0
    created: int = 0
    updated: int = 0
    kept_stock: int = 0  # variants whose stock stays, although the file has another
    skipped: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)
    clashes: list[Note] = field(default_factory=list)  # edited both in an export and in the shop
    names: dict[int, str] = field(default_factory=dict)  # of the products that notes are about
    lacks_quantities: bool = False  # it adds products, and has no column for their stock
    unread_columns: list[str] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)  # every row left out, and any reason
    repeats: dict[int, str] = field(
        default_factory=dict
    )  # by refused row, the SKU or name of its twin
    # Of a dry run, for the import that confirms it.
    previewed: Previewed | None = field(default=None, compare=False)
    new: list[Sample] = field(default_factory=list)
    changed: list[Sample] = field(default_factory=list)

    @property
    def accepted(self) -> int:
        return self.products + self.redirects

    @property
    def unchanged(self) -> int:
        return max(0, self.accepted - self.created - self.updated)

    def name_product(self, notes: Iterable[Note], name: str) -> None:
        """Say which product these notes are about, since a variant's row does not."""
        if name:
            self.names |= dict.fromkeys((note.row for note in notes), shortened(name))

    def skip(self, fault: BadRow, name: str = "") -> None:
        self.skipped.append(Note(fault.row, str(fault)))
        self.refused |= dict.fromkeys(fault.rows, "") | {fault.row: self.skipped[-1].reason}
        self.name_product(self.skipped[-1:], name or fault.product_name)

    def as_json(self, most: int | None = None) -> dict[str, Any]:
        counts = ("products", "variants", "created", "updated", "unchanged", "redirects", "format")
        return {name: getattr(self, name) for name in counts} | {
            "skipped": [self._note_json(note) for note in self.skipped[:most]],
            "warnings": [self._note_json(note) for note in self.warnings[:most]],
            "clashes": [self._note_json(note) for note in self.clashes[:most]],
            "unread_columns": self.unread_columns,
        }

    def _note_json(self, note: Note) -> dict[str, Any]:
        name = self.names.get(note.row)
        return note._asdict() | ({"name": name} if name else {})
