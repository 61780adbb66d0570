import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dallah.shop.accounts import log
from dallah.shop.catalog.editing import load_edits, save_products
from dallah.shop.catalog.edits import Count, ProductEdit, VariantEdit
from dallah.shop.catalog.models import Product, StockItem, Variant
from dallah.shop.integrity import find_problems

pytestmark = pytest.mark.usefixtures("shop")


def statements_to_change(count):
    """Give every variant of a new product another price and stock, as a member of staff."""
    values = [{"name": str(n), "name_en": ""} for n in range(count)]
    product = Product(name="قميص", options=[{"name": "المقاس", "name_en": "", "values": values}])
    variants = [VariantEdit(Variant(price=100, choices=[str(n)]), Count(10)) for n in range(count)]
    save_products([ProductEdit(product, variants)], actor="owner")
    edit = load_edits([product.id])[product.id]
    for n, each in enumerate(edit.variants):
        each.variant.price, each.count = 200, Count(11 + n)
    with log.acting_as("owner"), CaptureQueriesContext(connection) as queries:
        save_products([edit], actor="owner")
    stock = StockItem.objects.filter(product_id=product.id).order_by("pk")
    assert [each.quantity for each in stock] == list(range(11, 11 + count))
    return len(queries)


def test_saving_250_variants_takes_as_many_statements_as_saving_30():
    assert statements_to_change(250) == statements_to_change(30)
    assert list(find_problems()) == []
