"""What nearly every page reads of the catalog, in plain SQL."""

# ruff: noqa: S608 (only column names and this package's own fragments go into the statements)

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from dallah.infra.database.reading import Columns, rows
from dallah.shop.catalog.models import Category, Product, ProductPicture, StockItem, Variant
from dallah.shop.pictures.models import Picture
from dallah.shop.search.sql import among, listed

_NOT_SHOWN = ("import_key", "reprice_at", "created_at", "updated_at")
_DESCRIBED = Columns(Product, "p", without=_NOT_SHOWN)
_VARIANT = Columns(Variant, "v")
_STOCK = Columns(StockItem, "s", after=_VARIANT)
_IN_GALLERY = Columns(ProductPicture, "g")
_CATEGORY = Columns(Category, "c")


class Placed(NamedTuple):
    product: Product
    category_ids: list[int]


def picture_after(part: Columns[Any]) -> Columns[Picture]:
    return Columns(Picture, "picture", after=part, without=("source_url", "created_at"))


_GALLERY_PICTURE, _CATEGORY_PICTURE = picture_after(_IN_GALLERY), picture_after(_CATEGORY)


def products_by_id(ids: Collection[int]) -> dict[int, Product]:
    sql = f"SELECT {_DESCRIBED.sql} FROM catalog_product p WHERE {among('p.id', 'bigint')}"
    return {product.id: product for product in map(_DESCRIBED.of, _for_each(sql, ids))}


def product_with_categories(column: Literal["id", "slug"], value: int | str) -> Placed | None:
    sql = f"""SELECT {_DESCRIBED.sql}, m.category_id FROM catalog_product p
        LEFT JOIN catalog_product_categories m ON m.product_id = p.id WHERE p.{column} = %s"""
    if found := rows(sql, [value], often=True):
        return Placed(_DESCRIBED.of(found[0]), sorted(row[-1] for row in found if row[-1]))
    return None


def variants_of(products: Mapping[int, Product]) -> list[Variant]:
    """Each with its product and its stock."""
    sql = f"""SELECT {_STOCK.sql}, v.product_id FROM catalog_variant v
        LEFT JOIN catalog_stockitem s ON s.id = v.stock_id
        WHERE {among("v.product_id", "bigint")} ORDER BY v.position"""
    return [
        _VARIANT.of(row, product=products[row[-1]], stock=_STOCK.if_joined(row))
        for row in _for_each(sql, products)
    ]


def galleries(product_ids: Collection[int]) -> defaultdict[int, list[ProductPicture]]:
    sql = f"""SELECT {_GALLERY_PICTURE.sql} FROM catalog_productpicture g
        JOIN pictures_picture picture ON picture.id = g.picture_id
        WHERE {among("g.product_id", "bigint")} ORDER BY g.position"""
    found: defaultdict[int, list[ProductPicture]] = defaultdict(list)
    for row in _for_each(sql, product_ids):
        entry = _IN_GALLERY.of(row, picture=_GALLERY_PICTURE.of(row))
        found[entry.product_id].append(entry)
    return found


def categories_in_order() -> list[Category]:
    sql = f"""SELECT {_CATEGORY_PICTURE.sql} FROM catalog_category c
        LEFT JOIN pictures_picture picture ON picture.id = c.picture_id ORDER BY c.position, c.id"""
    return [_CATEGORY.of(row, picture=_CATEGORY_PICTURE.if_joined(row)) for row in rows(sql)]


def _for_each(sql: str, ids: Collection[int]) -> list[Any]:
    return rows(sql, [listed(ids)], often=True) if ids else []
