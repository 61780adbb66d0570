"""Finds brands by any spelling of either name, and adds those that product edits name."""

from collections.abc import Iterable, Sequence

from dallah.infra.database.rows import models_among, set_related
from dallah.infra.database.writes import insert
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Brand, OptionValue
from dallah.shop.catalog.slugs import settle_slugs
from dallah.shop.text import spelling_key


class BrandFinder:
    """The stored brands that have any of `names`, read in two queries."""

    def __init__(self, names: Iterable[str]) -> None:
        keys = {spelling_key(name) for name in names if name}
        self._by_key = {brand.key_en: brand for brand in models_among(Brand, "key_en", keys)}
        self._by_key |= {brand.key: brand for brand in models_among(Brand, "key", keys)}

    def find(self, *names: str) -> Brand | None:
        found = (self._by_key.get(spelling_key(name)) for name in names if name)
        return next(filter(None, found), None)

    def remember(self, brand: Brand) -> None:
        for key in (brand.key, brand.key_en):
            self._by_key.setdefault(key, brand)


def set_keys(brand: Brand) -> None:
    brand.key, brand.key_en = spelling_key(brand.name), spelling_key(brand.name_en)


def assign_brands(edits: Sequence[ProductEdit]) -> bool:
    """Set each product's brand from `edit.brand`, and return whether any had to be added.

    The caller must hold the catalog lock. A stored brand is never changed by this.
    """
    named = [(edit.product, edit.brand) for edit in edits if edit.brand is not None]
    finder = BrandFinder(name for _product, names in named for name in _both(names))
    added = []
    for _product, names in named:
        if names["name"] and not finder.find(*_both(names)):
            added.append(brand := Brand(**names))
            set_keys(brand)
            finder.remember(brand)
    if added:
        settle_slugs(Brand, added)
        insert(added)
    for product, names in named:
        found = finder.find(*_both(names))
        product.brand_id = found.id if found else None
        set_related(product, brand=found)
    return bool(added)


def _both(names: OptionValue) -> tuple[str, str]:
    return names["name"], names["name_en"]
