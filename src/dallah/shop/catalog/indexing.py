"""Builds the search documents of products."""

from collections import defaultdict
from collections.abc import Sequence

from dallah.infra.database.rows import values_among
from dallah.shop.catalog.descriptions import plain_text
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Brand, OptionValue
from dallah.shop.catalog.queries import category_names
from dallah.shop.search.index import document, replace_documents
from dallah.shop.search.models import Document


def index_products(edits: Sequence[ProductEdit]) -> None:
    """Index products that are already saved with their categories. Drafts are removed."""
    if not edits:
        return
    ids = [edit.product.id for edit in edits]
    categories: defaultdict[int, list[str]] = defaultdict(list)
    for product_id, *names in category_names(ids):
        categories[product_id] += names
    brand_ids = {edit.product.brand_id for edit in edits}
    named = values_among(Brand, "id", brand_ids, "id", "name", "name_en")
    brands = {pk: f"{name} {name_en}" for pk, name, name_en in named}
    documents = [
        _document(edit, brands.get(edit.product.brand_id, ""), categories[edit.product.id])
        for edit in edits
        if edit.product.is_published
    ]
    replace_documents(ids, documents)


def _document(edit: ProductEdit, brand: str, categories: list[str]) -> Document:
    product = edit.product
    texts = [*categories, product.summary, product.summary_en]
    for each in (*product.options, *product.attributes):
        texts += map(_both_names, each["values"])
    texts += map(_both_names, product.tags)
    texts += map(plain_text, filter(None, (product.description, product.description_en)))
    return document(
        product.id,
        names=f"{product.name} {product.name_en}",
        codes=[code for e in edit.variants for code in (e.variant.sku, e.variant.barcode)],
        text=" ".join(texts),
        brand=brand,
    )


def _both_names(value: OptionValue) -> str:
    return f"{value['name']} {value['name_en']}"
