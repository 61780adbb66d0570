"""Stock as the product pages show it and read it back.

A count can change under an open form in two ways. Sales and returns are kept, by applying only
the difference that the merchant typed. Another person's count is a conflict.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Max, QuerySet, Sum

from dallah.shop.catalog.edits import Count
from dallah.shop.catalog.models import RECOUNT, StockMove, Variant
from dallah.web.backoffice.forms.editing import ModelForm, conflict_message


def total_stock(variants: Iterable[Variant]) -> int | None:
    """The units of all counted variants, a shared stock once. `None` if none is counted."""
    items = {variant.stock.pk: variant.stock.quantity for variant in variants if variant.stock}
    return sum(items.values()) if items else None


def count_of(typed: int | None, seen: int | None, *, regrouped: bool) -> Count | None:
    """An untouched field changes nothing, unless the stock is being shared or split."""
    return Count(typed, seen) if regrouped or typed != seen else None


def last_recount(product_id: int) -> int:
    """Return the id of the product's latest ledger line that no order caused, or 0."""
    return _recounts(product_id).aggregate(last=Max("pk"))["last"] or 0


def recounted_units(product_id: int, after: int, through: int) -> dict[int, int]:
    """Return how much staff and imports changed each stock item between two ledger lines."""
    if after >= through:
        return {}
    lines = _recounts(product_id).filter(pk__gt=after, pk__lte=through)
    return dict(lines.values_list("item_id").annotate(Sum("delta")))


def merge_count(
    form: ModelForm[Any], name: str, seen_name: str, stored: int | None, recounted: int
) -> None:
    """Merge the count in the field `name`. The hidden field `seen_name` has the one first shown."""
    with suppress(ValidationError):  # the form reports it
        typed, seen = (form.fields[each].to_python(form[each].data) for each in (name, seen_name))
        if typed == seen or (recounted and seen is not None and typed == seen + recounted):
            form.set_data(name, stored)  # untouched, or both made the same count
        elif not recounted and (seen is None) == (stored is None):
            return
        elif typed != stored:
            form.conflicts[name] = conflict_message(stored)
        form.set_data(seen_name, stored)


def _recounts(product_id: int) -> QuerySet[StockMove]:
    return StockMove.objects.filter(RECOUNT, item__product_id=product_id)
