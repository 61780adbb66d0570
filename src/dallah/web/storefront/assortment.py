"""What is read again only when a product comes, goes or moves: a list's size, and its newest."""

from collections.abc import Collection

from django.http import HttpRequest

from dallah.infra.pagecache.keeper import kept
from dallah.shop.catalog.browse import Filters
from dallah.shop.catalog.page_keys import ASSORTMENT
from dallah.shop.catalog.shelves import Sizes, count_published, ids_on_shelf


def sizes_of(request: HttpRequest, category_ids: Collection[int] = ()) -> Sizes:
    def size(ids: tuple[int, ...]) -> int:
        return kept(request.META, ("size", ids), lambda: (count_published(ids), [ASSORTMENT]))

    catalog = size(())
    return Sizes(catalog, size(tuple(category_ids)) if category_ids else catalog)


def newest_of(request: HttpRequest, category_ids: Collection[int], limit: int) -> list[int]:
    def load() -> tuple[list[int], list[str]]:
        sizes = sizes_of(request, category_ids)
        return ids_on_shelf(Filters(category_ids), "newest", sizes, 0, limit), [ASSORTMENT]

    return kept(request.META, ("newest", tuple(category_ids), limit), load)
