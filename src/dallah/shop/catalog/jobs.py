from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import in_batches
from dallah.infra.outbox.models import Job
from dallah.infra.pagecache.purge import purge
from dallah.shop.catalog.editing import editing_catalog, load_edits
from dallah.shop.catalog.indexing import index_products
from dallah.shop.catalog.listing_data import refresh_listing_data, stale_product_ids
from dallah.shop.catalog.models import Product, Sale
from dallah.shop.catalog.repricing import reprice, spread_sales
from dallah.shop.catalog.sale_coverage import first_covered, first_members
from dallah.shop.catalog.surrogate_keys import ASSORTMENT, LISTINGS
from dallah.shop.catalog.webhook_events import announce
from dallah.shop.search.index import compact_index

# Long enough that the request has usually done the work, and the job finds nothing left.
SAFETY_NET_AFTER = timedelta(seconds=30)
PLANNED_AHEAD = timedelta(seconds=90)  # longer than two runs of `reprice_products` are apart
MOST_PLANNED = 10
MOST_IN_A_REQUEST = 100  # products to reprice, at about half a millisecond each


@task()
def reprice_products(*, plans_ahead: bool = True) -> None:
    """Move products whose sale has started or ended to their new place in the lists.

    It recurs each minute, and enqueues a run for the very moment of each change that is near.
    """
    now, products = timezone.now(), Product.objects.order_by()
    in_batches(list(products.filter(reprice_at__lte=now).values_list("pk", flat=True)), reprice)
    if plans_ahead:
        near = products.filter(reprice_at__gt=now, reprice_at__lte=now + PLANNED_AHEAD)
        for moment in near.values_list("reprice_at", flat=True).distinct()[:MOST_PLANNED]:
            reprice_products.using(run_after=moment).enqueue(plans_ahead=False)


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
def changing_sale(sale: Sale) -> Iterator[None]:
    """Open a catalog edit that may add, change or delete a sale, and so reprice its products."""

    def covered() -> set[int]:
        return first_covered(sale.pk, MOST_IN_A_REQUEST + 1) if sale.pk else set()

    with editing_catalog():
        before = covered()
        yield
        spread_sales_after_commit(before | covered())


def reprice_category_after_commit(category_id: int) -> None:
    """Follow a category that moves or goes, since a sale covers all that is below a category."""
    spread_sales_after_commit(first_members([category_id], MOST_IN_A_REQUEST + 1))


def spread_sales_after_commit(product_ids: Collection[int]) -> None:
    """Reprice these products once this catalog edit commits.

    If they are too many for a request, a job looks at every product, so they need not all be given.
    Otherwise a job still commits with the edit, in case this process dies before the last batch.
    """
    if len(product_ids) > MOST_IN_A_REQUEST:
        finish_spreading_sales.enqueue(None)
    elif ids := sorted(product_ids):
        finish_spreading_sales.using(run_after=timezone.now() + SAFETY_NET_AFTER).enqueue(ids)
        transaction.on_commit(lambda: spread_sales(ids))


def is_spreading_sales() -> bool:
    """True while a job has yet to reprice the products of a large sale."""
    unfinished = Job.objects.filter(queue=finish_spreading_sales.queue_name, due_at__isnull=False)
    jobs = unfinished.filter(task=finish_spreading_sales.module_path)
    return [None] in jobs.values_list("args", flat=True)
