"""How far the products' pictures have come, and the products whose pictures failed."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from dallah.shop.catalog.models import Product, ProductPicture
from dallah.shop.pictures.models import Picture
from dallah.shop.pictures.progress import count_waiting, failed_pictures, has_dead_jobs
from dallah.shop.transfer.models import Import
from dallah.web.backoffice.views import ListView

_MOST_ON_A_CARD = 5  # pictures
_MOST_COUNTED = 1000


class FailedProduct(NamedTuple):
    product: Product
    pictures: list[Picture]


class FailedPictureList(ListView[ProductPicture]):
    template_name = "backoffice/transfer/failed_pictures.html"
    title = _("Products whose pictures failed")

    def get_queryset(self, search: str) -> QuerySet[ProductPicture]:
        return _failed()

    def get_rows(self) -> list[object]:
        return list(_by_product(self.page))


def picture_status() -> dict[str, Any]:
    """Return the context of `transfer/pictures.html`. It covers all imports together."""
    waiting, first = count_waiting(), list(_failed()[:_MOST_ON_A_CARD])
    failed = _failed().order_by()[: _MOST_COUNTED + 1].count() if first else 0
    is_idle = not waiting and not failed
    is_stopped = is_idle and has_dead_jobs()
    running = Import.objects.filter(state=Import.State.RUNNING)
    return {
        "waiting": waiting and f"{waiting:,}",
        "failed": failed and f"{min(failed, _MOST_COUNTED):,}",
        "is_capped": failed > _MOST_COUNTED,
        "products": _by_product(first),
        "has_more": failed > len(first),
        "is_stopped": is_stopped,
        "is_complete": is_idle and not is_stopped and not running.exists(),
    }


def _failed() -> QuerySet[ProductPicture]:
    # This is the order of an index, and an import numbers each product's pictures together.
    failed = ProductPicture.objects.filter(picture__in=failed_pictures())
    return failed.order_by("picture_id", "pk")


def _by_product(failed: Iterable[ProductPicture]) -> list[FailedProduct]:
    rows = list(failed)
    products = Product.objects.only("name", "name_en").in_bulk({row.product_id for row in rows})
    pictures = Picture.objects.in_bulk({row.picture_id for row in rows})
    found: dict[int, FailedProduct] = {}
    for row in rows:
        if product := products.get(row.product_id):  # or else it has just been deleted
            entry = found.setdefault(product.pk, FailedProduct(product, []))
            entry.pictures.append(pictures[row.picture_id])
    return list(found.values())
