"""Caching and miss counting for searches, shared by the storefront and the API."""

from datetime import datetime, timedelta

from django.utils import timezone

from dallah.shop.catalog.surrogate_keys import LISTINGS
from dallah.shop.search.find import SearchResult
from dallah.shop.search.misses import note_miss
from dallah.shop.search.terms import INDEX_KEY, SYNONYMS_KEY

SEARCH_KEYS = (LISTINGS, INDEX_KEY, SYNONYMS_KEY)
# A cached page counts no miss, so an empty one is kept briefly. Reloading it then counts once.
MISS_KEPT = timedelta(minutes=1)


def count_if_missed(query: str, found: SearchResult) -> datetime | None:
    """Count a search with no results, and return when its cached response must expire."""
    if not found.missed:
        return None
    note_miss(query)
    return timezone.now() + MISS_KEPT
