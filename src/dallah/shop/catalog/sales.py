"""Saves and deletes scheduled sales, and has their products repriced."""

from collections.abc import Collection

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.accounts.log_values import Hidden, Value, bilingual
from dallah.shop.catalog.editing import editing_catalog
from dallah.shop.catalog.edits import tidy_text
from dallah.shop.catalog.jobs import changing_sale, spread_sales_after_commit
from dallah.shop.catalog.models import Category, Product, Sale
from dallah.shop.money import WHOLE
from dallah.shop.refusal import BadInput, Conflict


def unfinished_sales() -> QuerySet[Sale]:
    return Sale.objects.exclude(ends__lte=timezone.now()).order_by("pk")


def save_sale(sale: Sale, category_ids: Collection[int]) -> None:
    tidy_text(sale)
    if not sale.name:
        raise BadInput(_("Give the sale a name."), field="name")
    if not 0 < sale.rate < WHOLE:
        raise BadInput(_("Write a percentage above 0 and below 100."), field="rate")
    if sale.starts and sale.ends and sale.ends <= sale.starts:
        raise BadInput(_("A sale must end after it starts."), field="ends")
    with changing_sale(sale):
        if sale.pk:
            _check_exists(sale)
        before = _logged_values(sale) if sale.pk else {}
        sale.save()
        sale.categories.set(Category.objects.filter(pk__in=category_ids))
        changes = log.changes_between(before, _logged_values(sale))
        log.record(Action.SAVED if before else Action.ADDED, sale, changes)


def add_to_sale(sale: Sale, product_ids: Collection[int]) -> None:
    with editing_catalog():
        _check_exists(sale)
        sale.products.add(*Product.objects.filter(pk__in=product_ids).values_list("pk", flat=True))
        log.record(Action.SALE_PRODUCTS_ADDED, sale, count=len(product_ids))
        spread_sales_after_commit(product_ids)


def remove_from_sale(sale: Sale, product_ids: Collection[int]) -> None:
    with editing_catalog():
        sale.products.remove(*product_ids)
        log.record(Action.SALE_PRODUCTS_REMOVED, sale, count=len(product_ids))
        spread_sales_after_commit(product_ids)


def delete_sale(sale_id: int) -> None:
    with changing_sale(Sale(pk=sale_id)):
        log.record_deletion(Sale.objects.filter(pk=sale_id))
        Sale.objects.filter(pk=sale_id).delete()


def _logged_values(sale: Sale) -> dict[str, Value | Hidden]:
    names = [bilingual(each.name, each.name_en) for each in sale.categories.order_by("pk")]
    return log.stored_values(sale) | {"sale.categories": names}


def _check_exists(sale: Sale) -> None:
    if not Sale.objects.filter(pk=sale.pk).exists():
        raise Conflict(_("Someone has just deleted this sale."))
