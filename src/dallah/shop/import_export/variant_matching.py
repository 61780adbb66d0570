"""Matches a record's variants to a product's existing ones, and merges their options."""

from django.utils.translation import gettext as _

from dallah.infra.database.rows import new_row
from dallah.shop.catalog.edits import ProductEdit, VariantEdit
from dallah.shop.catalog.models import Option, OptionValue, Variant
from dallah.shop.import_export.records import BadRow, ProductRecord


def pair_variants(record: ProductRecord, edit: ProductEdit) -> list[VariantEdit]:
    """Match by SKU, then by option values, and add the rest to `edit`. Others stay."""
    if len(edit.variants) <= 1 == len(record.variants) and not record.options:
        edit.variants = edit.variants or [VariantEdit(new_row(Variant, price=0))]
        return edit.variants[:]
    stored, options = edit.variants[:], edit.product.options
    names = _in_stored_order(record.options, options)
    order = range(len(names)) if names == record.options else [*map(record.options.index, names)]
    skus = set(record.skus)
    offered = {(at, c) for each in stored for at, c in enumerate(each.variant.choices)}
    by_sku = {each.variant.sku: each for each in stored}
    free = {tuple(e.variant.choices): e for e in stored if e.variant.sku not in skus}
    paired = []
    for given in record.variants:
        choices = [given.choices[index] for index in order]
        each = by_sku.get(given.sku) or free.pop(tuple(choices), None)
        if each is None:
            if options and not names:
                raise other_options(given.row)
            each = VariantEdit(new_row(Variant, price=0))
            edit.variants.append(each)
        if names:
            each.variant.choices = choices
        paired.append(each)
    if not edit.variants:
        edit.variants.append(VariantEdit(new_row(Variant, price=0)))
    if names:
        if options and len(options) != len(names) and free:
            raise other_options(record.row)
        # The one variant of a product without options gives way to those with them.
        edit.variants = [each for each in edit.variants if each.variant.choices]
        edit.product.options = _options(names, options, edit.variants, offered)
        _translate(
            record, [edit.product.options[list(order).index(at)] for at in range(len(names))]
        )
    return paired


def _translate(record: ProductRecord, options: list[Option]) -> None:
    """`options` are in the record's order."""
    for at, option in enumerate(options if record.english else ()):
        option["name_en"] = record.english.get((at, ""), option["name_en"])
        for value in option["values"]:
            value["name_en"] = record.english.get((at, value["name"]), value["name_en"])


def _in_stored_order(names: list[str], options: list[Option]) -> list[str]:
    stored = [option["name"] for option in options]
    distinct = len(set(names)) == len(names)
    return stored if distinct and sorted(stored) == sorted(names) else names


def _options(
    names: list[str],
    stored: list[Option],
    variants: list[VariantEdit],
    offered: set[tuple[int, str]],
) -> list[Option]:
    """The merchant's translations and order of values are kept, but not a value that has lost
    its last variant."""
    options = []
    for index, name in enumerate(names):
        old = next((option for option in stored if option["name"] == name), None)
        if old is None and len(stored) == len(names):
            old = stored[index]
        old = old or Option(name=name, name_en="", values=[])
        used = dict.fromkeys(each.variant.choices[index] for each in variants)
        values = {
            value["name"]: value
            for value in old["values"]
            if value["name"] in used or (index, value["name"]) not in offered
        }
        for choice in used:
            values.setdefault(choice, OptionValue(name=choice, name_en=""))
        options.append(
            Option(name=name or old["name"], name_en=old["name_en"], values=list(values.values()))
        )
    return options


def other_options(row: int) -> BadRow:
    return BadRow(
        row, _("The product has other options in the shop. Give each variant's SKU in the file.")
    )
