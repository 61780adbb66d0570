"""The Meilisearch versions of the index queries in `search.queries`."""

import json
from typing import Any

from django.db.models import Exists

from dallah.infra.settings import settings
from dallah.shop.search.matches import Match
from dallah.shop.search.meilisearch.client import SEARCH_SECONDS, MeilisearchError, client
from dallah.shop.search.models import Mirror, Unmirrored


def usable_mirror() -> Mirror | None:
    """Return the Meilisearch copy if it has every change that this connection can see."""
    if not settings().search_url or not client().breaker.allows():
        return None
    return Mirror.objects.exclude(index="").filter(~Exists(Unmirrored.objects.all())).first()


def best_placed(mirror: Mirror, match: Match, limit: int) -> dict[int, str] | None:
    """Return None, as `count` does, if the caller must fall back to the database."""
    wanted = {"sort": ["place:asc"], "limit": limit, "attributesToRetrieve": ["place", "names"]}
    found = _ask(mirror, match, wanted)
    return {hit["place"]: hit["names"] for hit in found["hits"]} if found else None


def count(mirror: Mirror, match: Match, up_to: int) -> int | None:
    found = _ask(mirror, match, {"page": 1, "hitsPerPage": 0})
    return min(int(found["totalHits"]), up_to) if found else None


def _ask(mirror: Mirror, match: Match, wanted: dict[str, Any]) -> dict[str, Any] | None:
    # Asked with the search itself, since either side may have been restored from a backup.
    is_current = {"filter": f'revision = "{mirror.revision}"', "attributesToRetrieve": ["id"]}
    queries = [
        {"indexUid": mirror.index, **query}
        for query in ({"filter": _written(match), **wanted}, is_current)
    ]
    server = client()
    try:
        reply = server.call("POST", "/multi-search", {"queries": queries}, SEARCH_SECONDS)
    except MeilisearchError as error:
        server.breaker.failed(error)
        return None
    server.breaker.succeeded()
    found, current = reply["results"]
    return found if current["hits"] else None


def _written(match: Match) -> str:
    def any_of(terms: frozenset[str]) -> str:
        return f"terms IN {json.dumps(sorted(terms), ensure_ascii=False)}"

    return " AND ".join(
        f"({' OR '.join('(' + ' AND '.join(map(any_of, way)) + ')' for way in ways)})"
        for ways in match
    )
