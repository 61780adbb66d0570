"""Sorts a search's matches by a column, such as price, instead of by relevance."""

from typing import Any

from django.db.models import QuerySet

from dallah.infra.database.sql import on_sqlite
from dallah.shop.search.matches import Match, Restriction
from dallah.shop.search.postgresql_queries import statistics
from dallah.shop.search.queries import count, first_met, is_matching, listed_ids, matching_ids

# On SQLite, so few matches are looked up and sorted. With more, the products are walked in order.
MOST_LOOKED_UP = 1000
COMMON = 8000  # matches; listing so many costs more than testing the first products' own terms
ONE_IN = 12  # products, of which one is then expected to match


def sort_ids(ids: list[int], among: Restriction, limit: int) -> list[int]:
    """Sort ids that pass. They are looked up alone, or SQLite would walk the order's index."""
    wanted = among.products(0).model.objects.filter(pk__in=listed_ids(ids))
    return list(wanted.order_by(*among.order).values_list("pk", flat=True)[:limit])


def first_in_order(match: Match, among: Restriction, limit: int) -> list[int]:
    """Return the first `limit` of many matches."""
    return (_on_sqlite if on_sqlite() else _on_postgresql)(match, among, limit)


def _on_sqlite(match: Match, among: Restriction, limit: int) -> list[int]:
    matches = count(match, COMMON)
    if matches == COMMON and limit <= 100:
        first = _ids(among, limit * ONE_IN / among.share)[: limit * ONE_IN]
        if len(met := first_met(match, first, limit)) == limit:
            return met
    ids = _ids(among, min(matches, limit / among.share))
    if matches > MOST_LOOKED_UP:
        return list(ids.filter(is_matching(match))[:limit])
    return list(ids.filter(pk__in=matching_ids(match))[:limit])


def _on_postgresql(match: Match, among: Restriction, limit: int) -> list[int]:
    known = statistics()
    share = known.share_of(match)
    matches, walked = known.documents * share, limit / share
    # Testing a product in the walk costs about as much as looking up a match to sort it.
    if walked < matches:
        first = _ids(among, walked / among.share)[: int(min(matches, 8 * walked))]
        if len(met := first_met(match, first, limit)) == limit:
            return met
    return list(_ids(among, matches).filter(pk__in=matching_ids(match))[:limit])


def _ids(among: Restriction, tested: float) -> QuerySet[Any, int]:
    return among.products(tested).values_list("pk", flat=True)
