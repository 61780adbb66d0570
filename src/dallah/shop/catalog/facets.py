"""Reads the filter values that a shopper has chosen, and counts the products for each value.

A facet is one filter with its values and their counts. A value's count is the length of the list
if it were the only chosen value of its filter, with all the other filters as they are.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from dallah.infra.database.rows import values_among
from dallah.shop.catalog.browse import Filters, ValueFilter
from dallah.shop.catalog.filter_values import BRANDS, TAGS, ValueNames, brand_value_id, value_id
from dallah.shop.catalog.listing_queries import value_counts
from dallah.shop.catalog.models import Brand, FilterValue
from dallah.shop.catalog.slugs import moved_to
from dallah.shop.refusal import BadInput
from dallah.shop.text import localized, one_line, spelling_key

# The query parameters that choose values: `brand=SLUG`, `tag=NAME` and `filter=NAME:VALUE`.
PARAMETERS = ("brand", "tag", "filter")
MOST_CHOSEN_VALUES = 30
MOST_CHOSEN_FILTERS = 8
MOST_FACETS = 12
MOST_VALUES = 50  # of one facet

_NO_VALUE = 0  # an id that no product has
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")
_SIZES = ["xxs", "xs", "s", "m", "l", "xl", "xxl", "2 xl", "xxxl", "3 xl", "4 xl", "5 xl"]
_SIZES += ["صغير", "وسط", "متوسط", "كبير", "small", "medium", "large"]

# Returns the ids of the products that pass some filters, and whether there are more of them.
FindProducts = Callable[[Filters], tuple[Sequence[int], bool]]


class FacetValue(NamedTuple):
    names: ValueNames
    products: int = 0
    is_chosen: bool = False

    @property
    def parameter(self) -> str:
        return {BRANDS: "brand", TAGS: "tag"}.get(self.names.filter_key, "filter")

    @property
    def code(self) -> str:
        """What `parameter` is set to, in order to choose this value."""
        names = self.names
        return f"{names.filter_key}:{names.key}" if self.parameter == "filter" else names.key

    @property
    def label(self) -> str:
        return localized(self.names.name, self.names.name_en)

    @property
    def filter_label(self) -> str:
        """The name of the option or attribute. A brand and a tag have none."""
        return localized(self.names.filter_name, self.names.filter_name_en)

    @property
    def exists(self) -> bool:
        return self.names.id != _NO_VALUE


class Facet(NamedTuple):
    key: str
    name: str
    name_en: str
    values: list[FacetValue]
    is_exact: bool  # otherwise only some of the products were counted, and counts are lower bounds

    @property
    def is_in_use(self) -> bool:
        return any(value.is_chosen for value in self.values)

    @property
    def label(self) -> str:
        own = {BRANDS: _("Brand"), TAGS: _("Tags")}.get(self.key)
        return own or localized(self.name, self.name_en)


def choose_values(given: Mapping[str, Sequence[str]]) -> list[FacetValue]:
    """Look up the values of `PARAMETERS`, in any spelling. An unknown one matches no product."""
    brands, tags, pairs = ([*filter(None, map(one_line, given[name]))] for name in PARAMETERS)
    asked = [_unknown(TAGS, "", tag) for tag in tags]
    for pair in pairs:
        name, _colon, value = pair.partition(":")
        if not (name and value):
            raise BadInput(_("Write a filter as its name, a colon and a value."), field="filter")
        asked.append(_unknown(spelling_key(name), name, value))
    filter_count = len({each.filter_key for each in asked}) + bool(brands)
    if len(asked) + len(brands) > MOST_CHOSEN_VALUES or filter_count > MOST_CHOSEN_FILTERS:
        message = _("Choose at most %(values)s values, from at most %(filters)s filters.")
        limits = {"values": MOST_CHOSEN_VALUES, "filters": MOST_CHOSEN_FILTERS}
        raise BadInput(message % limits, field="filter")
    by_id = {value_id(each.filter_key, each.name): each for each in asked}
    stored = values_among(FilterValue, "id", by_id, *ValueNames._fields)
    by_id |= {row[0]: ValueNames._make(row) for row in stored}
    chosen = dict.fromkeys([*_brands(brands), *by_id.values()])
    return [FacetValue(names, is_chosen=True) for names in chosen]


def value_filters(chosen: Iterable[FacetValue]) -> tuple[ValueFilter, ...]:
    grouped = sorted(_by_filter(chosen).items())
    return tuple(
        ValueFilter(key, tuple(sorted({each.names.id for each in values})))
        for key, values in grouped
    )


def count_facets(filters: Filters, chosen: Sequence[FacetValue], find: FindProducts) -> list[Facet]:
    """Return the facets to offer. It takes one pass, and one more for each filter in use."""
    ids, has_more = find(filters)
    in_use, facets = _by_filter(chosen), []
    for key, values in _by_filter(_count(ids, filters) if len(ids) > 1 else ()).items():
        if key not in in_use and _can_narrow(values, len(ids)):
            facets.append(_facet(key, values, is_exact=not has_more))
    # Those that most products have come first, after the brand.
    facets.sort(key=lambda facet: (facet.key != BRANDS, -_coverage(facet, len(ids)), facet.key))
    del facets[MOST_FACETS - len(in_use) :]
    for key, values in in_use.items():
        others = filters.without(key)
        wider_ids, has_more = find(others)
        counted = {each.names.id: each for each in _count(wider_ids, others, only=key)}
        counts = (counted.pop(each.names.id, each).products for each in values)
        ticked = [each._replace(products=n) for each, n in zip(values, counts, strict=True)]
        facets.append(_facet(key, [*ticked, *counted.values()], is_exact=not has_more))
    # The order must not change as values are chosen, or the form would jump about.
    return sorted(facets, key=lambda facet: (facet.key != BRANDS, facet.key == TAGS, facet.key))


def _brands(slugs: Sequence[str]) -> Iterable[ValueNames]:
    stored = values_among(Brand, "slug", slugs, "id", "slug", "name", "name_en")
    found = {row[1]: row for row in stored}
    for slug in slugs:
        if slug not in found and (moved := moved_to(Brand, slug)):
            found[slug] = moved.id, moved.slug, moved.name, moved.name_en
        if slug in found:
            pk, current_slug, name, name_en = found[slug]
            yield ValueNames(brand_value_id(pk), BRANDS, current_slug, "", "", name, name_en)
        else:
            yield ValueNames(_NO_VALUE, BRANDS, slug, "", "", slug, "")


def _unknown(filter_key: str, filter_name: str, name: str) -> ValueNames:
    return ValueNames(_NO_VALUE, filter_key, spelling_key(name), filter_name, "", name, "")


def _count(ids: Collection[int], filters: Filters, only: str | None = None) -> list[FacetValue]:
    rows = value_counts(ids, filters, only) if ids else []
    return [FacetValue(_shared_names(*names), products) for products, *names in rows]


@lru_cache(maxsize=4096)
def _shared_names(*columns: Any) -> ValueNames:
    """Intern a value's names, so that the cached facets of many lists share one copy."""
    return ValueNames._make(columns)


def _by_filter(values: Iterable[FacetValue]) -> dict[str, list[FacetValue]]:
    grouped = defaultdict(list)
    for value in values:
        grouped[value.names.filter_key].append(value)
    return grouped


def _can_narrow(values: Sequence[FacetValue], total: int) -> bool:
    """False if every product has every value, or if the values are codes such as model numbers."""
    counts = [value.products for value in values]
    are_codes = len(values) > MOST_VALUES and max(counts) == 1
    return min(counts) < total and not (are_codes and values[0].parameter == "filter")


def _coverage(facet: Facet, total: int) -> int:
    return min(total, sum(value.products for value in facet.values))


def _facet(key: str, values: list[FacetValue], *, is_exact: bool) -> Facet:
    """Keep the chosen values and the commonest others. The commonest also names the facet."""
    values.sort(key=lambda value: (-value.products, value.names.key))
    name_en = next(filter(None, (value.names.filter_name_en for value in values)), "")
    kept = sorted(values, key=lambda value: not value.is_chosen)[:MOST_VALUES]
    return Facet(key, values[0].names.filter_name, name_en, sorted(kept, key=_place), is_exact)


def _place(value: FacetValue) -> tuple[int, list[str | float]]:
    """Order sizes from small to large, and numbers by their value: 9 comes before 10."""
    key = spelling_key(value.label)
    parts = [float(part) if at % 2 else part for at, part in enumerate(_NUMBER.split(key))]
    return _SIZES.index(key) if key in _SIZES else len(_SIZES), parts
