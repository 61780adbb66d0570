"""One line of a cart or an order before it is priced: a variant, a quantity and its add-ons."""

from collections import Counter
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from dallah.shop.catalog.chosen_addons import AddonRequest, ChosenAddon
from dallah.shop.catalog.models import Variant

_FIRST_HASHED_KEY = 10**14  # far above any variant's id


class LineItem(NamedTuple):
    variant: Variant
    quantity: int
    addons: tuple[ChosenAddon, ...] = ()
    set_price: int | None = None  # by staff, in place of the variant's; add-ons come on top

    @property
    def key(self) -> int:
        if not self.addons:
            return self.variant.pk
        return line_key(self.variant.pk, (each.request for each in self.addons))


def line_key(variant_id: int, addons: Iterable[AddonRequest]) -> int:
    """Return the number that tells a line from the others of its cart or order.

    It is the variant's id if the line has no add-ons, and otherwise a hash of both. Prices are no
    part of it, so a line keeps its key when they change.
    """
    if not (requests := sorted(map(tuple, addons))):
        return variant_id
    digest = blake2b(ascii((variant_id, requests)).encode(), digest_size=6).digest()
    return _FIRST_HASHED_KEY + int.from_bytes(digest)


def units_by_variant(items: Iterable[LineItem]) -> Counter[int]:
    """Add up the quantities by variant id. Stock and limits count all of a variant's lines."""
    units: Counter[int] = Counter()
    for item in items:
        units[item.variant.pk] += item.quantity
    return units


def any_needs_shipping(items: Iterable[LineItem]) -> bool:
    """Return whether the items need an address. So does an order form that is still empty."""
    flags = [item.variant.requires_shipping for item in items]
    return any(flags) or not flags
