"""Assigns unique slugs. Arabic letters are kept, and an old slug redirects to the new one."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import TypeVar

from django.db import connection
from django.db.models import Q

from dallah.shop.catalog.models import Brand, Category, OldSlug, Product
from dallah.shop.catalog.queries import slug_holders
from dallah.shop.text import bare

Slugged = TypeVar("Slugged", Product, Category, Brand)

LONGEST = 100  # leaves room for a number
_WORD = re.compile(r"[^\W_]+")


def slugify(text: str) -> str:
    return "-".join(_WORD.findall(bare(text).lower()))[:LONGEST].strip("-")


def settle_slugs(
    model: type[Slugged],
    rows: Sequence[Slugged],
    before: dict[int, str] | None = None,
    numbers: dict[str, int] | None = None,
) -> None:
    """Give each row a unique slug, from its own or its name, and record the old one as a redirect.

    The caller must hold the catalog lock. `before` has each existing row's stored slug. `numbers`
    caches the highest suffix taken for each contested slug; bulk work keeps it between calls, so
    that a common name is not counted up from 2 every time.
    """
    before = before or {}
    reached: dict[str, int] = {} if numbers is None else numbers
    kind = model.__name__.lower()
    moving = [row for row in rows if row.slug != before.get(row.id)]
    wishes: list[str] = [
        (row.slug and slugify(row.slug)) or slugify(row.name) or kind for row in moving
    ]
    # A slug that has been numbered before is known to be taken, and not by a new row.
    unknown = {w for row, w in zip(moving, wishes, strict=True) if row.id or w not in reached}
    holders = dict.fromkeys(set(wishes) - unknown, 0) | slug_holders(model, unknown)
    asked = _next_numbers(wishes, holders, reached)
    holders |= slug_holders(model, asked)
    scanned = set()
    for row, wish in zip(moving, wishes, strict=True):
        me = row.id or -id(row)
        # A stored row may itself hold one of the lower numbers.
        row.slug, number = wish, 1 if row.id else reached.get(wish, 1)
        while holders.setdefault(row.slug, me) != me:
            number += 1
            row.slug, reached[wish] = f"{wish}-{number}", number
            if row.slug not in asked and wish not in scanned:
                scanned.add(wish)
                for slug, holder in _holders(model, _numbered(wish)).items():
                    holders.setdefault(slug, holder)
        if before.get(row.id, row.slug) != row.slug:
            OldSlug.objects.filter(kind=kind, slug=row.slug).delete()
            OldSlug.objects.create(kind=kind, slug=before[row.id], target_id=row.id)


def _next_numbers(wishes: list[str], taken: Container[str], reached: dict[str, int]) -> set[str]:
    """Return the numbered slugs that the wishes will get, unless those are taken too."""
    return {
        f"{wish}-{reached.get(wish, 1) + number}"
        for wish, times in Counter(wishes).items()
        if times > 1 or wish in taken
        for number in range(1, times + 1)
    }


def _numbered(wish: str) -> Q:
    """Match every slug that starts with `wish` and a hyphen."""
    if connection.vendor == "sqlite":  # its LIKE ignores case, and so cannot use the index
        return Q(slug__gte=f"{wish}-", slug__lt=f"{wish}.")
    return Q(slug__startswith=f"{wish}-")


def _holders(model: type[Slugged], which: Q) -> dict[str, int]:
    old = OldSlug.objects.filter(which, kind=model.__name__.lower())
    current = model.objects.filter(which)
    return dict(old.values_list("slug", "target_id")) | dict(current.values_list("slug", "pk"))


def moved_to(model: type[Slugged], slug: str) -> Slugged | None:
    """Return the product, category or brand that used to have `slug`."""
    old = OldSlug.objects.filter(kind=model.__name__.lower(), slug=slug)
    return model.objects.filter(pk__in=old.values("target_id")).first()


def forget_slugs(model: type[Slugged], ids: Iterable[int]) -> None:
    OldSlug.objects.filter(kind=model.__name__.lower(), target_id__in=list(ids)).delete()
