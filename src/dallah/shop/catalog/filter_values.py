"""Works out which values a product can be filtered by, and the keys and ids of those values.

A filter is the brand, the tags, or the name of an option or attribute. An option and an attribute
with one name are one filter, since shops often give a colour as an option where there are several
and as an attribute where there is one. All spellings of a name have one key (`spelling_key`).
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

from dallah.shop.catalog.models import Option, OptionValue, Product, Variant
from dallah.shop.text import spelling_key

# The keys of two filters. No name has them, since `spelling_key` puts a space after a symbol.
BRANDS, TAGS = "#brand", "#tag"
WHOLE_PRODUCT = 0  # in place of a variant's id
LONGEST_VALUE = 100  # a longer attribute is a sentence: it is shown, but is not a filter

Entry = tuple[int, int, int]  # the ids of a product, of a value and of a variant


class ValueNames(NamedTuple):
    """The columns of a `FilterValue`."""

    id: int
    filter_key: str
    key: str
    filter_name: str
    filter_name_en: str
    name: str
    name_en: str


@lru_cache(maxsize=4096)
def value_id(filter_key: str, name: str) -> int:
    """Return a value's id. It is a hash, so writing a product's entries needs no look-up."""
    text = f"{filter_key}\n{spelling_key(name)}"
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


def brand_value_id(brand_id: int) -> int:
    return -brand_id


def has_values(product: Product) -> bool:
    return bool(product.options or product.tags or product.attributes or product.brand_id)


def entries_of(product: Product, variants: Sequence[Variant]) -> set[Entry]:
    """Return a saved product's entries. A variant without a `sort_price` has none."""
    whole = [value_id(TAGS, tag["name"]) for tag in product.tags]
    whole += [value_id(key, value["name"]) for key, _, value in _values_in(product.attributes)]
    whole += [brand_value_id(product.brand_id)] if product.brand_id else []
    keys = [spelling_key(option["name"]) for option in product.options]
    return {(product.id, pk, WHOLE_PRODUCT) for pk in whole} | {
        (product.id, value_id(key, choice), variant.id)
        for variant in variants
        if variant.sort_price is not None
        for key, choice in zip(keys, variant.choices, strict=False)
    }


def names_of_values(product: Product) -> Iterator[ValueNames]:
    """Yield the product's tags and the values of its options and attributes, as it spells them."""
    tags = ((TAGS, OptionValue(name="", name_en=""), tag) for tag in product.tags)
    for key, named, value in (*tags, *_values_in([*product.options, *product.attributes])):
        name = value["name"]
        names = named["name"], named["name_en"], name, value["name_en"]
        yield ValueNames(value_id(key, name), key, spelling_key(name), *names)


def _values_in(lists: Sequence[Option]) -> Iterator[tuple[str, OptionValue, OptionValue]]:
    """Yield each value with the key and the names of its option or attribute."""
    for named in lists:
        key = spelling_key(named["name"])
        yield from ((key, named, v) for v in named["values"] if len(v["name"]) <= LONGEST_VALUE)
