"""Saving and deleting scheduled sales. Prices follow as `changing_coverage` says."""

from collections.abc import Collection

from django.utils.translation import gettext as _

from dallah.shop.catalog.edits import tidy_text
from dallah.shop.catalog.jobs import changing_coverage
from dallah.shop.catalog.models import Category, Product, Sale
from dallah.shop.money import WHOLE
from dallah.shop.refusal import BadInput, Conflict


def save_sale(sale: Sale, category_ids: Collection[int]) -> None:
    tidy_text(sale)
    if not sale.name:
        raise BadInput(_("Give the sale a name."), field="name")
    if not 0 < sale.rate < WHOLE:
        raise BadInput(_("Write a percentage above 0 and below 100."), field="rate")
    if sale.starts and sale.ends and sale.ends <= sale.starts:
        raise BadInput(_("A sale must end after it starts."), field="ends")
    with changing_coverage():
        if sale.pk:
            _check_exists(sale)
        sale.save()
        sale.categories.set(Category.objects.filter(pk__in=category_ids))


def add_to_sale(sale: Sale, product_ids: Collection[int]) -> None:
    with changing_coverage(product_ids):
        _check_exists(sale)
        sale.products.add(*Product.objects.filter(pk__in=product_ids).values_list("pk", flat=True))


def remove_from_sale(sale: Sale, product_ids: Collection[int]) -> None:
    with changing_coverage(product_ids):
        sale.products.remove(*product_ids)


def delete_sale(sale_id: int) -> None:
    with changing_coverage():
        Sale.objects.filter(pk=sale_id).delete()


def _check_exists(sale: Sale) -> None:
    if not Sale.objects.filter(pk=sale.pk).exists():
        raise Conflict(_("Someone has just deleted this sale."))
