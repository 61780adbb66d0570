"""Builds the search documents of products."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dallah.infra.database.rows import values_among
from dallah.shop.catalog.descriptions import plain_text
from dallah.shop.catalog.edits import ProductEdit
from dallah.shop.catalog.models import Brand, Category, OptionValue
from dallah.shop.catalog.queries import memberships_of
from dallah.shop.search.index import DocumentRow, document, replace_documents


class Indexer:
    """Indexes edited products. It reads the names of their categories and brands beforehand, so
    that building the documents needs no query, and can overlap with the products' own writes.
    """

    def __init__(self, edits: Sequence[ProductEdit]) -> None:
        """The edits' brands must be assigned already."""
        self._edits = edits
        self._stored = [edit.product.id for edit in edits if edit.product.id]
        self._homes: defaultdict[int, list[int]] = defaultdict(list)
        unmoved = [edit.product.id for edit in edits if edit.category_ids is None]
        for product_id, category_id in memberships_of(unmoved):
            self._homes[product_id].append(category_id)
        self._categories = _names(Category, {pk for e in edits for pk in self._category_ids(e)})
        self._brands = _names(Brand, {edit.product.brand_id for edit in edits})

    def write(self) -> None:
        """Call it once the products and their variants are saved. Drafts are removed."""
        if self._edits:
            published = (edit for edit in self._edits if edit.product.is_published)
            replace_documents(self._stored, map(self._document, published))

    def _category_ids(self, edit: ProductEdit) -> list[int]:
        if edit.category_ids is None:
            return self._homes.get(edit.product.id, [])
        return edit.category_ids

    def _document(self, edit: ProductEdit) -> DocumentRow:
        homes = sorted(self._categories.keys() & self._category_ids(edit))
        brand = self._brands.get(edit.product.brand_id or 0, "")
        return _document(edit, brand, [self._categories[pk] for pk in homes])


def index_products(edits: Sequence[ProductEdit]) -> None:
    """Index products that are already saved."""
    Indexer(edits).write()


def _names(model: type[Category | Brand], ids: Iterable[int | None]) -> dict[int, str]:
    named = values_among(model, "id", ids, "id", "name", "name_en")
    return {pk: f"{name} {name_en}" for pk, name, name_en in named}


def _document(edit: ProductEdit, brand: str, categories: list[str]) -> DocumentRow:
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
