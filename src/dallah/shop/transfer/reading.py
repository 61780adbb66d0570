"""From a file's bytes to product records. It reads no database."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from django.utils.translation import gettext as _

from dallah.shop.transfer.decoding import decode
from dallah.shop.transfer.formats import shopify, simple
from dallah.shop.transfer.records import BadRow, Note, ProductRecord, excerpt
from dallah.shop.transfer.sheet import Sheet, header_key
from dallah.shop.transfer.table import Line, read_table


class Format(Protocol):
    def fields(self, currency: str) -> dict[str, str]:
        """The field for each `header_key` that the format knows."""

    def missing(self, found: Collection[str], *, others: bool) -> list[str]:
        """The columns without which a file is not of this format."""

    def records(self, sheet: Sheet, warnings: list[Note]) -> Iterator[ProductRecord | BadRow]:
        """Each product, or the fault that rules it out. `warnings` are for the whole file."""


FORMATS: tuple[Format, ...] = (simple, shopify)  # on a tie, the first


@dataclass
class Reading:
    records: list[ProductRecord] = field(default_factory=list)
    skipped: list[Note] = field(default_factory=list)
    warnings: list[Note] = field(default_factory=list)


def read_products(content: bytes, currency: str) -> Reading:
    """Raises `BadInput` if the file as a whole cannot be read."""
    fields = {each: each.fields(currency) for each in FORMATS}
    known = {key for keys in fields.values() for key in keys}
    table = read_table(decode(content), lambda cell: header_key(cell) in known)
    chosen = _choose_format(table.header, fields)
    if not table.lines:
        raise BadRow(table.header.number, _("There are no products under the header."))
    reading = Reading()
    seen: dict[tuple[str, str], int] = {}
    for record in chosen.records(Sheet(table, fields[chosen], currency), reading.warnings):
        if isinstance(record, BadRow):
            reading.skipped.append(Note(record.row, str(record)))
        elif repeat := _repeat(record, seen):
            reading.skipped.append(repeat)
        else:
            reading.records.append(record)
    return reading


def _choose_format(header: Line, fields: dict[Format, dict[str, str]]) -> Format:
    keys = [header_key(name) for name in header.cells[:500] if name]
    found = {each: [own[key] for key in keys if key in own] for each, own in fields.items()}
    missing = {each: each.missing(own, others=len(own) < len(keys)) for each, own in found.items()}
    if fitting := [each for each in FORMATS if not missing[each]]:
        return max(fitting, key=lambda each: len(found[each]))
    names = [excerpt(name) for name in header.cells if name]
    raise BadRow(
        header.number,
        _(
            "The columns are not recognised. Found: %(found)s. Missing: %(missing)s. "
            "Name the columns sku, name, price and stock, or use Shopify's product export."
        )
        % {
            "found": ", ".join(names[:60] + ["…"] * (len(names) > 60)),
            "missing": ", ".join(missing[simple]),
        },
    )


def _repeat(record: ProductRecord, seen: dict[tuple[str, str], int]) -> Note | None:
    """Whether an earlier row claims the same SKU, or the same name where there is no SKU."""
    claims: dict[tuple[str, str], int] = {}
    for variant in record.variants:
        if variant.sku:
            claim = "sku", variant.sku
            message = _("The SKU “%(text)s” is already on row %(row)s. Give each its own.")
        elif not record.key:
            claim = "name", record.name
            message = _("The name “%(text)s” is already on row %(row)s. Give each its own SKU.")
        else:
            continue
        if first := seen.get(claim) or claims.get(claim):
            return Note(variant.row, message % {"text": excerpt(claim[1]), "row": first})
        claims[claim] = variant.row
    seen.update(claims)
    return None
