"""The catalog's hand-written SQL, for pages, orders and imports. Lists have `listing_queries`."""

# ruff: noqa: S608 (only column names and this package's own fragments go into the statements)

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from django.db.models import Model

from dallah.infra.database.rows import Columns, values_among
from dallah.infra.database.sql import (
    among,
    each_of,
    execute,
    fetch_all,
    fetch_among,
    has_returning,
    json_rows,
    listed,
    on_sqlite,
    open_cursor,
    table_of,
)
from dallah.shop.catalog.models import (
    Brand,
    Membership,
    Product,
    ProductPicture,
    StockItem,
    Variant,
)
from dallah.shop.pictures.models import Picture

_PRODUCT = Columns(Product, "p", without=("import_key", "reprice_at", "created_at", "updated_at"))
_VARIANT = Columns(Variant, "v", without=("cost",), in_json=True)
_STOCK = Columns(StockItem, "s", after=_VARIANT, in_json=True)
_VARIANTS = "catalog_variant v LEFT JOIN catalog_stockitem s ON s.id = v.stock_id"
_GALLERY_ENTRY = Columns(ProductPicture, "g", in_json=True)
_MOST_SINGLE_UPDATES = 20
_NOT_SHOWN = ("source_url", "created_at", "problem", "delete_after")
_PICTURE = Columns(Picture, "picture", after=_GALLERY_ENTRY, without=_NOT_SHOWN, in_json=True)
_GALLERIES = "catalog_productpicture g JOIN pictures_picture picture ON picture.id = g.picture_id"
_BRAND = Columns(Brand, "b", only=("id", "slug", "name", "name_en"), in_json=True)
_LISTING_SOURCE = Columns(
    Product,
    "p",
    only=(
        *("id", "brand", "tags", "attributes", "options", "sale_terms"),
        *("sort_price", "price_spread", "reprice_at"),
    ),
)
_RATING = "(SELECT reviews || ' ' || stars FROM catalog_rating WHERE product_id = p.id)"
_PRODUCT_ROWS = f"""SELECT {_PRODUCT.sql}, {_RATING},
    (SELECT {json_rows(_BRAND.sql)} FROM catalog_brand b WHERE b.id = p.brand_id),
    (SELECT {json_rows("category_id")} FROM catalog_product_categories WHERE product_id = p.id),
    (SELECT {json_rows(_STOCK.sql)} FROM {_VARIANTS} WHERE v.product_id = p.id),
    (SELECT {json_rows(_PICTURE.sql)} FROM {_GALLERIES} WHERE g.product_id = p.id)
    FROM catalog_product p"""

OWN_SALE = Columns(Variant, "v", only=("sale_price", "sale_starts", "sale_ends"), in_json=True)
_VARIANT_PRICES = f"""{OWN_SALE.sql}, v.price, v.compare_at,
    (SELECT quantity FROM catalog_stockitem WHERE id = v.stock_id), v.position"""
_SUMMARIES = f"""SELECT p.id, p.status, (
        SELECT sizes FROM pictures_picture WHERE id = (
            SELECT picture_id FROM catalog_productpicture
            WHERE product_id = p.id ORDER BY position LIMIT 1)
    ), p.sale_terms,
    (SELECT {json_rows(_VARIANT_PRICES)} FROM catalog_variant v WHERE v.product_id = p.id),
    p.options <> '[]', p.addons, {_RATING},
    p.slug, p.name, p.name_en, p.summary, p.summary_en
    FROM catalog_product p WHERE {among("p.id", "bigint")}"""

StockCount = tuple[int, int, int]  # an item's id, its product's id, and its quantity

_position = attrgetter("position")


class RatingSums(NamedTuple):
    """A row of `Rating`, as pages show it."""

    reviews: int
    stars: int

    @property
    def average(self) -> str:
        """To one decimal, rounded half up."""
        return f"{(20 * self.stars + self.reviews) // (2 * self.reviews) / 10:.1f}"


class ProductRows(NamedTuple):
    product: Product
    category_ids: list[int]
    variants: list[Variant]
    pictures: list[ProductPicture]
    rating: RatingSums | None


def read_rating(column: str) -> RatingSums:
    return RatingSums(*map(int, column.split()))


def products_by_id(ids: Collection[int]) -> dict[int, Product]:
    return {each.id: each for each in map(_PRODUCT.of, _PRODUCT.among("id", ids, prepare=True))}


def published_after(product_id: int, limit: int) -> list[Product]:
    """Return the next published products, in order of id."""
    condition = f"status = 'published' AND id > %s ORDER BY id LIMIT {limit:d}"
    return _PRODUCT.where(condition, [product_id])


def load_product_rows(column: Literal["id", "slug"], value: int | str) -> ProductRows | None:
    """Read a product's page in one statement, at a third of the cost of one for each table."""
    for row in fetch_all(f"{_PRODUCT_ROWS} WHERE p.{column} = %s", [value], prepare=True):
        brands, categories, variants, pictures = map(json.loads, row[-4:])
        product = _PRODUCT.of(row, brand=_BRAND.of(brands[0]) if brands else None)
        return ProductRows(
            product,
            sorted(pk for (pk,) in categories),
            sorted((_variant(each, product) for each in variants), key=_position),
            sorted(map(_gallery_entry, pictures), key=_position),
            read_rating(row[-5]) if row[-5] else None,
        )
    return None


def summary_rows(product_ids: Collection[int]) -> list[Any]:
    """Return one row for each product, which `summaries` unpacks without making any model."""
    return fetch_among(_SUMMARIES, product_ids, prepare=True)


def variants_of(products: Mapping[int, Product]) -> list[Variant]:
    """Return the products' variants, each with its product and its stock."""
    sql = f"""SELECT {_STOCK.sql}, v.product_id FROM {_VARIANTS}
        WHERE {among("v.product_id", "bigint")} ORDER BY v.position"""
    return [_variant(row, products[row[-1]]) for row in fetch_among(sql, products, prepare=True)]


def galleries(product_ids: Collection[int]) -> defaultdict[int, list[ProductPicture]]:
    found: defaultdict[int, list[ProductPicture]] = defaultdict(list)
    sql = f"""SELECT {_PICTURE.sql} FROM {_GALLERIES}
        WHERE {among("g.product_id", "bigint")} ORDER BY g.position"""
    for entry in map(_gallery_entry, fetch_among(sql, product_ids, prepare=True)):
        found[entry.product_id].append(entry)
    return found


def memberships_of(product_ids: Collection[int]) -> set[tuple[int, int]]:
    """Return the `(product id, category id)` pairs of these products."""
    return set(values_among(Membership, "product_id", product_ids, "product_id", "category_id"))


def slug_holders(model: type[Model], slugs: Iterable[str]) -> dict[str, int]:
    """Return the id of the row that has each slug, or else had it. Free slugs are left out."""
    sql = f"""SELECT value, coalesce(
        (SELECT id FROM {model._meta.db_table} WHERE slug = value),
        (SELECT target_id FROM catalog_oldslug
            WHERE kind = '{model.__name__.lower()}' AND slug = value)
        ) FROM ({each_of()}) AS given"""
    return {slug: pk for slug, pk in fetch_among(sql, slugs) if pk}


def old_slug_targets(kind: str, slugs: Iterable[str]) -> dict[str, int]:
    sql = f"SELECT slug, target_id FROM catalog_oldslug WHERE kind = '{kind}' AND {among('slug')}"
    return dict(fetch_among(sql, slugs))


def listing_sources(ids: Collection[int]) -> dict[int, Product]:
    """Return products with only the columns that `listing_data` reads and writes."""
    return {each.id: each for each in map(_LISTING_SOURCE.of, _LISTING_SOURCE.among("id", ids))}


def lock_products(ids: Collection[int]) -> None:
    if not on_sqlite():
        sql = f"SELECT 1 FROM catalog_product WHERE {among('id', 'bigint')}"
        fetch_among(f"{sql} ORDER BY id FOR NO KEY UPDATE", sorted(ids))


def insert_filter_entries(entries: Collection[tuple[int, int, int]]) -> None:
    if entries:
        rows = table_of("bigint", "bigint", "bigint")
        sql = f"INSERT INTO catalog_filterentry (product_id, value_id, variant_id) {rows}"
        execute(sql, [listed(sorted(entries))])


def delete_filter_entries(entries: Collection[tuple[int, int, int]]) -> None:
    if entries:
        sql = """DELETE FROM catalog_filterentry
            WHERE product_id = %s AND value_id = %s AND variant_id = %s"""
        with open_cursor() as cursor:
            cursor.executemany(sql, sorted(entries))


def lower_stock_if_enough(item_id: int, units: int) -> StockCount | None:
    """Guard against overselling: the database tests and lowers the quantity in one step."""
    lower = "UPDATE catalog_stockitem SET quantity = quantity - %s WHERE id = %s AND quantity >= %s"
    parameters = [units, item_id, units]
    if not has_returning():
        return stock_counts([item_id])[0] if execute(lower, parameters) else None
    found = fetch_all(f"{lower} RETURNING id, product_id, quantity", parameters, prepare=True)
    return found[0] if found else None


def add_to_stock(deltas: Mapping[int, int]) -> None:
    if len(deltas) > _MOST_SINGLE_UPDATES and not on_sqlite():
        lock_stock(deltas)  # in key order, which one UPDATE would not keep to
        sql = f"""UPDATE catalog_stockitem SET quantity = quantity + given.delta
            FROM ({table_of("bigint", "integer")}) given (item, delta)
            WHERE id = given.item AND {among("id", "bigint")}"""
        execute(sql, [listed(deltas.items()), listed(deltas)])
        return
    with open_cursor() as cursor:
        cursor.executemany(
            "UPDATE catalog_stockitem SET quantity = quantity + %s WHERE id = %s",
            [(delta, item_id) for item_id, delta in deltas.items()],
        )


def lock_stock(item_ids: Iterable[int]) -> dict[int, int]:
    """Lock these items until the transaction ends, and return their quantities."""
    sql = f"""SELECT id, quantity FROM catalog_stockitem WHERE {among("id", "bigint")}
        ORDER BY id {"" if on_sqlite() else "FOR NO KEY UPDATE"}"""
    return dict(fetch_among(sql, sorted(item_ids)))


def stock_counts(item_ids: Iterable[int]) -> list[StockCount]:
    return values_among(StockItem, "id", item_ids, "id", "product_id", "quantity")


def _variant(row: Sequence[Any], product: Product) -> Variant:
    return _VARIANT.of(row, product=product, stock=_STOCK.if_joined(row))


def _gallery_entry(row: Sequence[Any]) -> ProductPicture:
    return _GALLERY_ENTRY.of(row, picture=_PICTURE.of(row))
