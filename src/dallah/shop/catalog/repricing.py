"""Updates products' denormalised sale terms and sort prices, in short batches."""

from collections.abc import Collection, Sequence

from django.utils import timezone

from dallah.infra.database.batches import in_batches
from dallah.infra.pagecache.purge import purge
from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.listing_data import refresh_listing_data
from dallah.shop.catalog.models import Product
from dallah.shop.catalog.sale_coverage import Coverage
from dallah.shop.catalog.surrogate_keys import LISTINGS, VARIANTS, product_key
from dallah.shop.catalog.webhook_events import announce


def spread_sales(among: Collection[int] | None = None) -> None:
    """Find, without a lock, the products whose `sale_terms` are stale, and reprice them."""
    coverage = Coverage(timezone.now(), among)
    products = Product.objects.all() if among is None else Product.objects.filter(pk__in=among)
    stored = dict(products.exclude(sale_terms=[]).values_list("pk", "sale_terms"))
    ids = sorted(coverage.product_ids.union(stored))
    stale = [pk for pk in ids if stored.get(pk, []) != coverage.terms_for(pk)]
    in_batches(stale, reprice)


def reprice(product_ids: Sequence[int]) -> None:
    """Recalculate these products, writing only the derived columns to keep large sales fast."""
    with editing_catalog():
        coverage = Coverage(timezone.now(), product_ids)
        refresh_listing_data(product_ids, {pk: coverage.terms_for(pk) for pk in product_ids})
        announce("product.updated", product_ids)
        purge([LISTINGS, VARIANTS, *map(product_key, product_ids)])
