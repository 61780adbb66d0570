"""Small catalogs to search."""

from dallah.shop.catalog.editing import save_products
from dallah.shop.catalog.edits import ProductEdit, VariantEdit
from dallah.shop.catalog.models import Product, Variant
from dallah.shop.search.find import find


def stock(*names):
    """Published products with these names, oldest first."""
    edits = [ProductEdit(Product(name=name), [VariantEdit(Variant(price=1000))]) for name in names]
    save_products(edits, actor="test")
    return [edit.product for edit in edits]


def names_of(ids):
    products = Product.objects.in_bulk(ids)
    return [products[pk].name for pk in ids]


def found(query):
    return names_of(find(query))
