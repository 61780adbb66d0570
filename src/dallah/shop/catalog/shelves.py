"""Which published products a list has, in plain SQL whose cost hardly grows with the catalog.

There are two ways to a page of a category: sort all its members, or walk through the catalog in
order and test each product. Neither database's planner chooses well between them, so the
statements leave it no choice, and the caller's counts decide.
"""

# ruff: noqa: S608 (only whole numbers and this module's own fragments go into the statements)

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from dallah.infra.database.reading import rows
from dallah.shop.catalog.browse import ORDERINGS, Filters
from dallah.shop.search.sql import among, listed, on_sqlite

_IN_CATEGORIES = among("m.category_id", "bigint")
_IS_MEMBER = f"""(SELECT 1 FROM catalog_product_categories m WHERE m.product_id = p.id
    AND {among("m.category_id + 0", "bigint")} LIMIT 1) IS NOT NULL"""
_IS_IN_STOCK = """(SELECT 1 FROM catalog_variant v
    LEFT JOIN catalog_stockitem s ON s.id = v.stock_id
    WHERE v.product_id = p.id AND (s.id IS NULL OR s.quantity > 0) LIMIT 1) IS NOT NULL"""


class Sizes(NamedTuple):
    """Of published products, before any filter by price or stock."""

    catalog: int
    shelf: int


def count_published(category_ids: Collection[int] = ()) -> int:
    where, parameters = _where(Filters(category_ids), walking=not category_ids, by="status")
    return int(rows(f"SELECT count(*) FROM catalog_product p WHERE {where}", parameters)[0][0])


def count_passing(filters: Filters, sizes: Sizes, up_to: int) -> int:
    by_price = filters.min_price is not None or filters.max_price is not None
    walking = _walk_is_shorter(filters, sizes, up_to)
    where, parameters = _where(filters, walking=walking, by="sort_price" if by_price else "status")
    some = f"SELECT 1 FROM catalog_product p WHERE {where} LIMIT {up_to:d}"
    return int(rows(f"SELECT count(*) FROM ({some}) AS some_products", parameters)[0][0])


def ids_on_shelf(filters: Filters, order: str, sizes: Sizes, start: int, stop: int) -> list[int]:
    """The products from place `start` to `stop`, in one of `ORDERINGS`."""
    is_whole = filters == replace(Filters(), category_ids=filters.category_ids)
    backwards = is_whole and start > max(0, sizes.shelf - stop)  # the other end is nearer
    if backwards:
        start, stop = max(0, sizes.shelf - stop), max(0, sizes.shelf - start)
    fields = [(name.lstrip("-").replace("pk", "id"), name[0] == "-") for name in ORDERINGS[order]]
    walking = _walk_is_shorter(filters, sizes, stop)
    where, parameters = _where(filters, walking=walking, by=fields[0][0])
    in_order = ", ".join(f"p.{name}{' DESC' * (down != backwards)}" for name, down in fields)
    sql = f"""SELECT p.id FROM catalog_product p WHERE {where}
        ORDER BY {in_order} LIMIT {stop - start:d} OFFSET {start:d}"""
    ids = [pk for (pk,) in rows(sql, parameters, often=is_whole and not start)]
    return ids[::-1] if backwards else ids


def front_ids() -> tuple[list[int], list[int]]:
    """For the home page: the merchant's picks, and the newest of the rest."""

    def newest(featured: str, limit: int) -> list[int]:
        sql = f"""SELECT id FROM catalog_product WHERE status = 'published'
            AND featured = {featured} ORDER BY id DESC LIMIT {limit:d}"""
        return [pk for (pk,) in rows(sql, often=True)]

    picks = newest("true", 8)
    return picks, newest("false", 4 if picks else 12)


def _walk_is_shorter(filters: Filters, sizes: Sizes, wanted: int) -> bool:
    return not filters.category_ids or wanted * sizes.catalog < sizes.shelf**2


def _where(filters: Filters, *, walking: bool, by: str) -> tuple[str, list[object]]:
    """A walk goes along the index that has the column `by`."""

    def column(name: str, *, indexed: bool) -> str:
        return f"p.{name}" if indexed or not on_sqlite() else f"+p.{name}"  # + hides its indexes

    conditions = [f"{column('status', indexed=walking and by != 'id')} = 'published'"]
    parameters: list[object] = []
    price = column("sort_price", indexed=walking and by == "sort_price")
    for sign, amount in ((">=", filters.min_price), ("<=", filters.max_price)):
        if amount is not None:
            conditions.append(f"{price} {sign} %s")
            parameters.append(amount)
    if filters.category_ids:
        members = f"SELECT m.product_id FROM catalog_product_categories m WHERE {_IN_CATEGORIES}"
        is_listed = f"p.id IN ({members})" if on_sqlite() else f"p.id = ANY(ARRAY({members}))"
        conditions.append(_IS_MEMBER if walking else is_listed)
        parameters.append(listed(filters.category_ids))
    if filters.in_stock:
        conditions.append(_IS_IN_STOCK)
    return " AND ".join(conditions), parameters
