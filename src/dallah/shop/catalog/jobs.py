from collections.abc import Sequence

from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import in_batches
from dallah.shop.catalog.editing import editing_catalog, load_edits, save_products
from dallah.shop.catalog.models import Product


@task()
def reprice_products() -> None:
    """Move products whose sale has started or ended to their new place in price order."""
    due = Product.objects.filter(reprice_at__lte=timezone.now())
    in_batches(list(due.values_list("pk", flat=True)), save_again)


def save_again(product_ids: Sequence[int]) -> None:
    with editing_catalog():
        save_products(list(load_edits(product_ids).values()), actor="")
