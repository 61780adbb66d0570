"""What an import asks for every batch of its records, in plain SQL."""

# ruff: noqa: S608 (only column names go into the statements)

from collections.abc import Iterable

from dallah.infra.database.sql import among, fetch_all, fetch_among, on_sqlite

# What was looked for, the product's id, and when it was last saved.
Candidate = tuple[str, int, str]

# The time stays text, since it is only compared, and parsing it would cost more than the query.
_PRODUCTS = "product.id, CAST(product.updated_at AS TEXT) FROM catalog_product product"


def candidates_by_key(keys: Iterable[str]) -> list[Candidate]:
    # Most keys may be blank. Unless told that none of these is, PostgreSQL reads every product.
    sql = f"SELECT import_key, {_PRODUCTS} WHERE {among('import_key')} AND import_key <> ''"
    return fetch_among(sql, keys)


def has_name_keys() -> bool:
    """True if any product has a `records.name_key`. Either way, one entry of an index is read."""
    found = "import_key >= 'name:' AND import_key < 'name;'"
    if not on_sqlite():  # by bytes, whatever the collation, as the index for LIKE is
        found = "import_key ~>=~ 'name:' AND import_key ~<~ 'name;' ORDER BY import_key USING ~<~"
    return bool(fetch_all(f"SELECT 1 FROM catalog_product WHERE {found} LIMIT 1"))


def candidates_by_slug(slugs: Iterable[str]) -> list[Candidate]:
    return fetch_among(f"SELECT slug, {_PRODUCTS} WHERE {among('slug')}", slugs)


def candidates_by_sku(skus: Iterable[str]) -> list[Candidate]:
    sql = f"""SELECT sku, {_PRODUCTS} JOIN catalog_variant ON product_id = product.id
        WHERE {among("sku")}"""
    return fetch_among(sql, skus)


def candidates_with_names(ids: Iterable[int]) -> list[Candidate]:
    return fetch_among(f"SELECT name, {_PRODUCTS} WHERE {among('id', 'bigint')} ORDER BY id", ids)


def pictures_in_use(ids: Iterable[int]) -> set[int]:
    sql = f"""SELECT DISTINCT picture_id FROM catalog_productpicture
        WHERE {among("picture_id", "bigint")}"""
    return {pk for (pk,) in fetch_among(sql, ids)}
