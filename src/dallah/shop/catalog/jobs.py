from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import in_batches
from dallah.infra.pagecache.purge import purge
from dallah.shop.catalog.editing import editing_catalog, load_edits
from dallah.shop.catalog.indexing import index_products
from dallah.shop.catalog.listing_data import refresh_listing_data, stale_product_ids
from dallah.shop.catalog.models import Product
from dallah.shop.catalog.repricing import reprice, spread_sales
from dallah.shop.catalog.surrogate_keys import ASSORTMENT, LISTINGS
from dallah.shop.catalog.webhook_events import announce
from dallah.shop.search.index import compact_index

# Long enough that the request has usually done the work, and the job finds nothing left.
SAFETY_NET_AFTER = timedelta(seconds=30)
MOST_IN_A_REQUEST = 5000  # products; a few seconds' work


@task()
def reprice_products() -> None:
    """Move products whose sale has started or ended to their new place in price order."""
    due = Product.objects.filter(reprice_at__lte=timezone.now())
    in_batches(list(due.values_list("pk", flat=True)), reprice)


@task()
def finish_spreading_sales(among: list[int] | None) -> None:
    spread_sales(among)


@task()
def reindex_products(product_ids: list[int]) -> None:
    """Index these products again, as is needed when one of their categories is renamed."""

    def reindex(some: Sequence[int]) -> None:
        with editing_catalog():
            index_products(list(load_edits(some).values()))
            purge([LISTINGS])

    in_batches(product_ids, reindex)
    compact_index(len(product_ids))


@task()
def follow_brand_change(product_ids: list[int]) -> None:
    """Tell search and webhooks that these products' brand was renamed, merged or deleted."""
    reindex_products.call(product_ids)
    in_batches(product_ids, lambda some: announce("product.updated", some))


@task()
def mend_listing_data() -> None:
    """Derive the sort prices and filter entries that are missing or wrong.

    It first runs straight after the upgrade that added them. Later, it finds something only if an
    older release or someone's own SQL has changed a product.
    """

    def mend(some: Sequence[int]) -> None:
        with editing_catalog():
            refresh_listing_data(some)
            purge([LISTINGS, ASSORTMENT])

    in_batches(stale_product_ids(), mend)


@contextmanager
def changing_coverage(among: Collection[int] | None = None) -> Iterator[None]:
    """Open a catalog edit that may change which sales cover these products, or any product."""
    with editing_catalog():
        yield
        spread_sales_after_commit(among)


def spread_sales_after_commit(among: Collection[int] | None = None) -> None:
    """Reprice these products, or any that need it, in batches once this catalog edit commits.

    A job commits with the edit, in case this process dies before the last batch.
    """
    ids = None if among is None else list(among)
    later = finish_spreading_sales.using(run_after=timezone.now() + SAFETY_NET_AFTER)
    later.enqueue(ids)
    transaction.on_commit(lambda: _spread_or_enqueue(ids))


def _spread_or_enqueue(ids: list[int] | None) -> None:
    if not spread_sales(ids, MOST_IN_A_REQUEST):
        finish_spreading_sales.enqueue(ids)
