"""Hand-written SQL for product listings, whose cost barely grows with the catalog.

There are two plans for a list. One takes the members of its smallest set (a category, a brand, or
the products with a filter's values) and sorts them. The other walks an index of the whole catalog
in order, and tests each product. Neither database's planner chooses well between them, so the SQL
forces a plan, which is chosen from the sizes of the sets.
"""

# ruff: noqa: S608 (only whole numbers and this module's own fragments go into the statements)

import math
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from dallah.infra.database.sql import among, fetch_all, listed, on_sqlite
from dallah.shop.catalog.browse import ORDERINGS, Filters
from dallah.shop.catalog.filter_values import BRANDS, WHOLE_PRODUCT, brand_value_id
from dallah.shop.catalog.models import Product

# Filters may overlap far less than chance would have it, so a walk must promise this much more.
WALK_MARGIN = 4

_INDEX_BY = {"id": "product_by_id", "featured": "product_picks", "sort_price": "product_by_price"}
_IS_IN_STOCK = """(SELECT 1 FROM catalog_variant v
    LEFT JOIN catalog_stockitem s ON s.id = v.stock_id
    WHERE v.product_id = catalog_product.id AND (s.id IS NULL OR s.quantity > 0)
    LIMIT 1) IS NOT NULL"""


class ListingCounts(NamedTuple):
    """How many published products the catalog has, and one category or brand, before filters."""

    catalog: int
    listing: int
    values: tuple[int, ...] = ()  # about how many products pass each of `Filters.values`

    @property
    def smallest(self) -> int:
        return min((self.listing, *self.values))


class _Set(NamedTuple):
    """The products that have a row in `table` with one of `ids` in `column`.

    Each of its two conditions takes `ids` as its one parameter.
    """

    table: str
    column: str
    ids: Collection[int]

    def members(self) -> str:
        ids = f"SELECT product_id FROM {self.table} WHERE {among(self.column, 'bigint')}"
        return f"id IN ({ids})" if on_sqlite() else f"id = ANY(ARRAY({ids}))"

    def test(self) -> str:
        # With the sum, the database reads the product's few rows, and not one for each id.
        column = f"m.{self.column}" if len(self.ids) == 1 else f"m.{self.column} + 0"
        return f"""(SELECT 1 FROM {self.table} m WHERE m.product_id = catalog_product.id
            AND {among(column, "bigint")} LIMIT 1) IS NOT NULL"""


def count_published(filters: Filters) -> int:
    source, parameters = _source(filters, "product_by_id", next(iter(_scope(filters)), None))
    return int(fetch_all(f"SELECT count(*) FROM {source}", parameters)[0][0])


def count_with_values(value_ids: Collection[int]) -> int:
    """Return how many products have these values. Drafts count, and so does each overlap."""
    sql = f"""SELECT count(*) FROM (SELECT DISTINCT value_id, product_id FROM catalog_filterentry
        WHERE value_id IN ({_numbers(value_ids)})) AS pairs"""
    return int(fetch_all(sql)[0][0])


def listing_ids(
    filters: Filters, order: str, counts: ListingCounts, start: int, stop: int
) -> list[int]:
    """Return the product ids from offset `start` to `stop`, in one of `ORDERINGS`."""
    # An unfiltered list has a known length, so it is read from whichever end is nearer.
    backwards = not filters.tests_products and start > max(0, counts.listing - stop)
    if backwards:
        start, stop = max(0, counts.listing - stop), max(0, counts.listing - start)
    fields = [(name.lstrip("-").replace("pk", "id"), name[0] == "-") for name in ORDERINGS[order]]
    start_from = _set_to_start_from(filters, counts, stop)
    first = fields[0][0]
    index = _INDEX_BY["id" if start_from and first == "sort_price" else first]
    source, parameters = _source(filters, index, start_from)
    if start_from and first == "featured" and on_sqlite():
        # SQLite then seeks the set's members in the list's order, and stops when the page is full.
        source += " AND featured IN (true, false)"
    if filters.min_price and first == "sort_price" and not start_from:
        source += f" AND sort_price >= {_lowest_sort_price(filters.min_price)}"
    in_order = ", ".join(f"{name}{' DESC' * (down != backwards)}" for name, down in fields)
    sql = f"SELECT id FROM {source} ORDER BY {in_order} LIMIT {stop - start:d} OFFSET {start:d}"
    rows = fetch_all(sql, parameters, prepare=not (start or filters.tests_products))
    return [pk for (pk,) in (rows[::-1] if backwards else rows)]


def home_page_ids() -> tuple[list[int], list[int]]:
    """Return the ids of the featured products, and of the newest other products."""

    def newest(featured: str, limit: int) -> list[int]:
        source, _ = _source(Filters(), _INDEX_BY["featured"])
        sql = f"SELECT id FROM {source} AND featured = {featured} ORDER BY id DESC LIMIT {limit:d}"
        return [pk for (pk,) in fetch_all(sql, prepare=True)]

    picks = newest("true", 12)
    return picks, newest("false", 4 if picks else 12)


def id_ranges_in_use(size: int) -> list[int]:
    """Return each n for which some published product has `id // size == n`."""
    first = f"SELECT min(id) / {size:d} FROM catalog_product WHERE status = 'published' AND id >="
    sql = f"""WITH RECURSIVE used (n) AS (SELECT ({first} 0)
            UNION ALL SELECT ({first} (n + 1) * {size:d}) FROM used WHERE n IS NOT NULL)
        SELECT n FROM used WHERE n IS NOT NULL"""
    return [number for (number,) in fetch_all(sql)]


def apply_filters(products: QuerySet[Product], filters: Filters) -> QuerySet[Product]:
    """Add the same filters to a queryset, for a search, which tests its matches one at a time."""
    conditions, parameters = _conditions(filters)
    if not conditions:
        return products
    return products.filter(RawSQL(" AND ".join(conditions), parameters, BooleanField()))  # noqa: S611


def value_counts(
    product_ids: Collection[int], filters: Filters, only: str | None = None
) -> list[Any]:
    """Count, for each value, how many of these products would pass `filters` and that value.

    The products must pass `filters` already. `only` limits the values to those of one filter.
    Each row has a count and the columns of `ValueNames`. A brand's key is its slug.
    """
    conditions, parameters = [among("e.product_id", "bigint")], [listed(product_ids)]
    if tests := _variant_tests(filters):
        conditions.append(f"""(e.variant_id = {WHOLE_PRODUCT} OR (SELECT 1 FROM catalog_variant v
            WHERE v.id = e.variant_id AND {" AND ".join(tests)}) IS NOT NULL)""")
    if only == BRANDS:
        conditions.append("e.value_id < 0")
    elif only:
        conditions.append(
            "e.value_id + 0 IN (SELECT id FROM catalog_filtervalue WHERE filter_key = %s)"
        )
        parameters.append(only)
    sql = f"""WITH counted AS (
            SELECT e.value_id + 0 AS id, count(DISTINCT e.product_id) AS products
            FROM catalog_filterentry e WHERE {" AND ".join(conditions)} GROUP BY 1)
        SELECT products, f.id, filter_key, f.key, filter_name, filter_name_en, name, name_en
        FROM counted JOIN catalog_filtervalue f ON f.id = counted.id
        UNION ALL SELECT products, counted.id, '{BRANDS}', slug, '', '', name, name_en
        FROM counted JOIN catalog_brand b ON b.id = -counted.id"""
    return fetch_all(sql, parameters, prepare=not tests)


def _set_to_start_from(filters: Filters, counts: ListingCounts, stop: int) -> _Set | None:
    """Return the smallest set, or `None` if a walk is likely to meet `stop` matches sooner."""
    sized = [(counts.listing, each) for each in _scope(filters)]
    sized += zip(counts.values, _value_sets(filters), strict=True)
    if not sized:
        return None
    size, smallest = min(sized, key=lambda pair: pair[0])
    passing = math.prod(min(1, count / max(counts.catalog, 1)) for count, _set in sized)
    margin = WALK_MARGIN if len(sized) > 1 else 1
    return None if stop * margin < size * passing else smallest


def _source(filters: Filters, index: str, start_from: _Set | None = None) -> tuple[str, list[str]]:
    """Return what follows FROM, with its parameters."""
    conditions, parameters = _conditions(filters, start_from)
    hint = f"INDEXED BY {index}" if on_sqlite() else ""
    where = " AND ".join(["status = 'published'", *conditions])
    return f"catalog_product {hint} WHERE {where}", parameters


def _conditions(filters: Filters, start_from: _Set | None = None) -> tuple[list[str], list[str]]:
    """Return the tests of a product, the cheapest first, with their parameters."""
    low, high, conditions = filters.min_price, filters.max_price, []
    if low is not None:
        conditions.append(f"catalog_product.sort_price + catalog_product.price_spread >= {low:d}")
    if high is not None:
        conditions.append(f"catalog_product.sort_price <= {high:d}")
    sets = [*_scope(filters), *_value_sets(filters)]
    conditions += [each.members() if each == start_from else each.test() for each in sets]
    if filters.in_stock:  # then every variant that has a sort price can be bought
        conditions.append(_IS_IN_STOCK)
    # Each test so far shows that some variant passes it. With several, one variant must pass all.
    if len(tests := _variant_tests(filters)) > 1:
        one_passes = f"""(SELECT 1 FROM catalog_variant v WHERE v.product_id = catalog_product.id
            AND {" AND ".join(tests)} LIMIT 1) IS NOT NULL"""
        if sum(each.can_differ_by_variant for each in filters.values) < 2:
            one_passes = f"(catalog_product.price_spread = 0 OR {one_passes})"
        conditions.append(one_passes)
    return conditions, [listed(each.ids) for each in sets]


def _variant_tests(filters: Filters) -> list[str]:
    """Return the tests of a variant, whose alias is `v`."""
    bounds = ((">=", filters.min_price), ("<=", filters.max_price))
    tests = [f"v.sort_price {sign} {amount:d}" for sign, amount in bounds if amount is not None]
    return tests + [
        f"""(SELECT 1 FROM catalog_filterentry m WHERE m.product_id = v.product_id
            AND m.value_id IN ({_numbers(each.value_ids)})
            AND m.variant_id + 0 IN ({WHOLE_PRODUCT}, v.id) LIMIT 1) IS NOT NULL"""
        for each in filters.values
        if each.can_differ_by_variant
    ]


def _lowest_sort_price(min_price: int) -> str:
    """Return where in price order the products begin that have a variant at `min_price` or more."""
    return f"""coalesce((SELECT p.sort_price FROM catalog_product p
        WHERE p.price_spread > 0 AND p.sort_price < {min_price:d}
        AND p.sort_price + p.price_spread >= {min_price:d}
        ORDER BY p.sort_price LIMIT 1), {min_price:d})"""


def _scope(filters: Filters) -> list[_Set]:
    sets = []
    if filters.category_ids:
        sets.append(_Set("catalog_product_categories", "category_id", filters.category_ids))
    if filters.brand_id:
        sets.append(_Set("catalog_filterentry", "value_id", [brand_value_id(filters.brand_id)]))
    return sets


def _value_sets(filters: Filters) -> list[_Set]:
    return [_Set("catalog_filterentry", "value_id", each.value_ids) for each in filters.values]


def _numbers(ids: Iterable[int]) -> str:
    return ", ".join(f"{pk:d}" for pk in ids)
