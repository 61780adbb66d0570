"""All of a search's matches in some other order, such as by price."""

from typing import Any

from django.db.models import QuerySet

from dallah.shop.search.queries import Match, best_placed, matching_ids
from dallah.shop.search.ranking import MOST_RESULTS
from dallah.shop.search.sql import among, listed, rows
from dallah.shop.search.terms import id_at

ONE_IN = 12  # a word that this share of the products have is met sooner by walking through them


def first_in_order(match: Match, ordered: QuerySet[Any], limit: int, *, many: bool) -> list[int]:
    if not many:  # looked up by id alone, or SQLite would walk the index that gives the order
        few = list(map(id_at, best_placed(match, MOST_RESULTS, ordered)))
        ordered = ordered.model.objects.filter(pk__in=few).order_by(*ordered.query.order_by)
        return list(ordered.values_list("pk", flat=True)[:limit])
    ids = ordered.values_list("pk", flat=True)
    if limit <= 100:
        start = list(ids[: limit * ONE_IN])
        sql = f"SELECT id, terms FROM search_document WHERE {among('id', 'bigint')}"  # noqa: S608
        good = {pk for pk, terms in rows(sql, [listed(start)]) if _has(set(terms.split()), match)}
        if len(good) >= limit:
            return [pk for pk in start if pk in good][:limit]
    return list(ids.filter(pk__in=matching_ids(match))[:limit])


def _has(terms: set[str], match: Match) -> bool:
    return all(any(not any(map(terms.isdisjoint, way)) for way in ways) for ways in match)
