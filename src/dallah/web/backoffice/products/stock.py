"""Stock as the product pages show it and read it back."""

from collections.abc import Iterable

from dallah.shop.catalog.edits import Count
from dallah.shop.catalog.models import Variant


def total_stock(variants: Iterable[Variant]) -> int | None:
    """The units of all counted variants, a shared stock once. `None` if none is counted."""
    items = {variant.stock.pk: variant.stock.quantity for variant in variants if variant.stock}
    return sum(items.values()) if items else None


def count_of(typed: int | None, seen: int | None, *, regrouped: bool) -> Count | None:
    """An untouched field changes nothing, unless the stock is being shared or split."""
    return Count(typed, seen) if regrouped or typed != seen else None
