"""Indexing products again after the search's analyser has changed."""

from dallah.shop.catalog.jobs import reindex_products
from dallah.shop.search.index import outdated_ids
from dallah.shop.search.synonyms import rewrite_keys

AT_ONCE = 2000  # products; about a second's work


def reindex_outdated() -> None:
    """A small catalog is done on return. A large one is finished by a job, with the shop open."""
    if ids := outdated_ids():
        rewrite_keys()
        reindex_products.call(ids[:AT_ONCE])
        if rest := ids[AT_ONCE:]:
            reindex_products.enqueue(rest)
