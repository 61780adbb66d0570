"""Keeping the submitted variant rows in step with the submitted options.

Options are keyed by their slot on the page, so that clearing one does not shift the others.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import product

from django.http import QueryDict
from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import MAX_VARIANTS
from dallah.shop.catalog.models import Option
from dallah.shop.refusal import BadInput
from dallah.web.backoffice.products.options import value_names
from dallah.web.backoffice.products.rows import row_prefixes

MOST_ROWS = MAX_VARIANTS + 100  # leaves room for rows that are marked for removal
INHERITED = ("price", "compare_at", "cost", "grams", "no_shipping", "vat")


def variant_rows(data: QueryDict) -> list[str]:
    return row_prefixes(data, "variant", MOST_ROWS)


def follow_renames(data: QueryDict, before: Sequence[Option], now: Mapping[int, Option]) -> None:
    """A value that was retyped on its own line keeps its variants, and so their stock."""
    for slot, option in now.items():
        old = value_names(before[slot]) if slot < len(before) else []
        new = value_names(option)
        renamed = {a: b for a, b in zip(old, new, strict=False) if a not in new and b not in old}
        for key in (f"{row}-choice_{slot}" for row in variant_rows(data)):
            if (chosen := str(data.get(key))) in renamed:
                data[key] = renamed[chosen]


def has_new_option(data: QueryDict, options: Mapping[int, Option]) -> bool:
    return any(_is_new(data, slot) for slot in options)


def _is_new(data: QueryDict, slot: int) -> bool:
    """Whether no row has a value of the option yet."""
    return not any(data.get(f"{row}-choice_{slot}") for row in variant_rows(data))


def values_without_rows(data: QueryDict, added: Mapping[int, set[str]]) -> set[tuple[int, str]]:
    """Return the added values, each with its option's slot, that no row has."""
    return {
        (slot, value)
        for slot, values in added.items()
        for value in values - {data.get(f"{row}-choice_{slot}") for row in variant_rows(data)}
    }


def add_missing_rows(
    data: QueryDict, options: Mapping[int, Option], having: set[tuple[int, str]] | None = None
) -> None:
    """Give a row to every combination, or only to those that have one of the values in `having`.

    New rows start with the first row's price, cost, weight, shipping and VAT.
    """
    rows = variant_rows(data)
    for slot, option in options.items():
        if _is_new(data, slot):
            for row in rows:
                data[f"{row}-choice_{slot}"] = value_names(option)[0]
    names = [value_names(option) for option in options.values()]
    present = {tuple(data.get(f"{row}-choice_{slot}") for slot in options) for row in rows}
    if math.prod(map(len, names)) > MAX_VARIANTS:
        raise _too_many()
    missing = [choices for choices in product(*names) if choices not in present]
    if having is not None:
        missing = [each for each in missing if having & set(zip(options, each, strict=True))]
    if len(rows) + len(missing) > MOST_ROWS:
        raise _too_many()
    for number, choices in enumerate(missing, start=len(rows)):
        values = {f"choice_{slot}": name for slot, name in zip(options, choices, strict=True)}
        values |= {name: str(data.get(f"variant-0-{name}", "")) for name in INHERITED}
        # Where stock is counted, an empty field would quietly put the new variant on endless sale.
        values |= {"id": "", "stock": "0" if data.get("variant-0-stock") else ""}
        for name, value in values.items():
            data[f"variant-{number}-{name}"] = value


def _too_many() -> BadInput:
    return BadInput(
        _("These options make more than %(most)s combinations. Remove some values.")
        % {"most": MAX_VARIANTS}
    )
