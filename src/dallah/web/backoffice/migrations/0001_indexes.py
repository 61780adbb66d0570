"""Indexes that only the back office's lists need, on other apps' tables."""

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from dallah.web.backoffice.lookup import trigrams
from dallah.web.backoffice.lookup.newest import LANGUAGES

PLAIN = [
    "CREATE INDEX order_due ON orders_order (status, id) WHERE paid < total - credited + refunded",
    "CREATE INDEX stock_low ON catalog_stockitem (quantity, product_id) WHERE quantity <= 5",
]


def create_indexes(apps: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    creating = LANGUAGES[schema_editor.connection.vendor].creating
    people = (trigrams.ORDERS, trigrams.INVOICES, trigrams.CUSTOMERS, trigrams.ADDRESSES)
    for index in (*people, trigrams.PRODUCTS, trigrams.VARIANTS):
        for statement in creating(index):
            schema_editor.execute(statement, None)
    for statement in PLAIN:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    compatible = True

    dependencies = [(app, "0001_initial") for app in ("catalog", "customers", "invoices", "orders")]

    operations = [migrations.RunPython(create_indexes)]
