"""The short rows of a product with many variants, which show only a price and a stock.

A form for each of 250 variants would take seconds to build, draw and read back. So a short row is
drawn from plain texts, and what it does not show travels in one hidden field. A row that comes back
untouched needs no form at all.
"""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from django.http import QueryDict

from dallah.shop.catalog.edits import MAX_OPTIONS
from dallah.shop.catalog.models import Variant
from dallah.shop.money import decimal_string
from dallah.shop.store.models import Store
from dallah.web.backoffice.forms.editing import digest, format_shown
from dallah.web.backoffice.products.combinations import INHERITED, MOST_ROWS
from dallah.web.backoffice.products.variants import VariantForm, row_initial

MOST_FULL_ROWS = 8

_CHOICES = tuple(f"choice_{slot}" for slot in range(MAX_OPTIONS))
_PACKED = ("id", "seen", "shown", "choices_shown", "untouched", *_CHOICES, *INHERITED)
_TYPED = ("price", "stock")

Labels = Mapping[str, Mapping[str, str]]  # of each value, by the name of its option's field


class ShortRow(NamedTuple):
    prefix: str
    label: str
    price: str
    stock: str
    is_removed: bool
    packed: str
    sale_note: str


def stored_texts(variant: Variant, currency: str) -> dict[str, str]:
    """Return what a short row of `variant` submits if nobody touches it."""
    texts = {name: "" if each is None else str(each) for name, each in row_initial(variant).items()}
    texts["price"] = decimal_string(variant.price, currency)
    texts["shown"] = format_shown({"price": [texts["price"]]}, currency)
    texts["untouched"] = digest([texts[name] for name in _TYPED])
    return texts


def submitted_texts(
    data: QueryDict, prefix: str, names: tuple[str, ...] = (*_PACKED, *_TYPED, "remove")
) -> dict[str, str]:
    keys = {name: f"{prefix}-{name}" for name in names}
    return {name: str(data[key]) for name, key in keys.items() if key in data}


def label_of(texts: Mapping[str, str], labels: Labels) -> str:
    return " · ".join(values.get(texts.get(name, ""), "—") for name, values in labels.items())


def short_row(prefix: str, texts: Mapping[str, str], labels: Labels, sale_note: str) -> ShortRow:
    label = label_of(texts, labels)
    packed = urlencode({name: texts[name] for name in _PACKED if name in texts and name != "price"})
    price, stock = (texts.get(name, "") for name in _TYPED)
    return ShortRow(prefix, label, price, stock, bool(texts.get("remove")), packed, sale_note)


def unpack_rows(data: QueryDict) -> None:
    """Spread each short row's hidden field over the names that a full row would have sent."""
    for prefix in (f"variant-{number}" for number in range(MOST_ROWS)):
        if packed := data.get(f"{prefix}-short"):
            for name, text in parse_qsl(str(packed), keep_blank_values=True):
                if name in _PACKED:
                    data.setdefault(f"{prefix}-{name}", text)
            mark_as_short(data, prefix)


def mark_as_short(data: QueryDict, prefix: str) -> None:
    data[f"{prefix}-short"] = ""


def is_short(data: QueryDict, prefix: str) -> bool:
    return f"{prefix}-short" in data


def is_untouched(data: QueryDict, prefix: str, variant: Variant, labels: Labels) -> bool:
    """True if the row asks for no change to `variant`, whose values are all still on offer."""
    texts = submitted_texts(data, prefix, (*labels, *_TYPED, "untouched", "remove"))
    chosen = [texts.get(name, "") for name in labels]
    return (
        texts.get("untouched") == digest([texts.get(name, "") for name in _TYPED])
        and not texts.get("remove")
        and chosen == variant.choices
        and all(value in values for value, values in zip(chosen, labels.values(), strict=True))
    )


def open_row(data: QueryDict, prefix: str, variant: Variant | None, store: Store) -> None:
    """Make a short row a full one, with the stored values of the fields that it lacked."""
    if data.pop(f"{prefix}-short", None) is not None and variant:
        for name, texts in VariantForm(store, None, {}, instance=variant).stored_texts().items():
            if name not in _TYPED:
                data.setlist(f"{prefix}-{name}", texts)
