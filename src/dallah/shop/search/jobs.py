from collections.abc import Sequence

from django_tasks import task

from dallah.infra.database.batches import in_batches
from dallah.infra.pagecache.purge import purge
from dallah.shop.search.misses import prune_misses
from dallah.shop.search.terms import INDEX_KEY
from dallah.shop.search.vocabulary import remove_unused_terms


@task()
def forget_words(terms: list[str]) -> None:
    def forget(some: Sequence[str]) -> None:
        remove_unused_terms(some)
        purge([INDEX_KEY])

    in_batches(terms, forget)


@task()
def prune_search() -> None:
    prune_misses()
