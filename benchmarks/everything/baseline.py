"""Puts the shop back after a case, since the tests' forms expect their names to be free.

Small tables are restored whole, and large ones lose their new rows. A change to an old row of a
large table stays, which is why a run uses a copy of the generated shop.
"""

# ruff: noqa: S608 (the names come from the models)

from django.apps import apps
from django.db import connection, transaction
from django.db.models import AutoField, Model

from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.infra.settings import settings
from dallah.shop.catalog.editing import delete_products
from dallah.shop.catalog.models import Product, Sale
from dallah.shop.catalog.repricing import spread_sales

SMALL = 500  # rows
LEFT_ALONE = ("pagecache", "feeds", "search_word")
# The indexed column that rises with each new row, where that is not the id or one of `_OWNERS`.
_RISING = {
    "orders_order": "id",
    "invoices_invoicenumber": "number",
    "invoices_zatcadocument": "number",
    "messaging_message": "created_at",
    "messaging_sendattempt": "started_at",
    "webhooks_delivery": "created_at",
    "cart_cart": "updated_at",
}
_OWNERS = ("order_id", "product_id")


class Baseline:
    def __init__(self) -> None:
        self._rows: dict[type[Model], set[tuple]] = {}
        self._highest: dict[type[Model], tuple[str, object]] = {}
        self._last_product = Product.objects.latest("pk").pk
        for model in apps.get_models(include_auto_created=True):
            if model._meta.db_table.startswith(LEFT_ALONE):
                continue
            if model._base_manager.all()[: SMALL + 1].count() <= SMALL:
                self._rows[model] = _rows_of(model)
            elif column := _rising_column(model):
                highest = model._base_manager.order_by(f"-{column}").values_list(column, flat=True)[
                    0
                ]
                field = model._meta.get_field(column)
                self._highest[model] = column, field.get_db_prep_value(highest, connection)

    def restore(self) -> None:
        added = Product.objects.filter(pk__gt=self._last_product)
        if ids := list(added.values_list("pk", flat=True)):
            delete_products(ids)  # which also takes them out of the search index
        with transaction.atomic(), connection.cursor() as cursor:
            for model, (column, highest) in self._highest.items():
                cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE {column} > %s", [highest])
            changed = [model for model, rows in self._rows.items() if _rows_of(model) != rows]
            for model in changed:
                _put_back(model, self._rows[model])
            purge(EVERYTHING)
        (settings().data / "zatca-chain.json").unlink(missing_ok=True)  # or the chain would pause
        if Sale in changed:
            spread_sales(None)


def _rising_column(model: type[Model]) -> str:
    columns = [field.column for field in model._meta.concrete_fields]
    own = "id" if isinstance(model._meta.pk, AutoField) else ""
    return (
        _RISING.get(model._meta.db_table) or own or next((c for c in _OWNERS if c in columns), "")
    )


def _rows_of(model: type[Model]) -> set[tuple]:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT * FROM {model._meta.db_table}")
        return set(cursor.fetchall())


def _put_back(model: type[Model], rows: set[tuple]) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table}")  # foreign keys are checked only at the commit
        for row in rows:
            cursor.execute(f"INSERT INTO {table} VALUES ({','.join(['%s'] * len(row))})", row)
