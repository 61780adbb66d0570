"""Hand-written SQL for product listings, whose cost barely grows with the catalog.

There are two plans for a list. One takes the members of its smallest set (a category, a brand, or
the products with a filter's values) and sorts them. The other walks an index of the whole catalog
in order, and tests each product. A test either seeks the product in a set, or looks in a list of
the set's members that is made once. Neither database's planner chooses well among these, so the SQL
forces a plan, which is chosen from the sizes of the sets.
"""

# ruff: noqa: S608 (only whole numbers and this module's own fragments go into the statements)

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from dallah.infra.database.sql import among, fetch_all, listed, on_sqlite
from dallah.shop.catalog.browse import ORDERINGS, Filters
from dallah.shop.catalog.filter_values import BRANDS, WHOLE_PRODUCT, brand_value_id

# Filters may overlap far less than chance would have it, so a walk must promise this much more.
WALK_MARGIN = 4


class _Costs(NamedTuple):
    """Microseconds for each product, as measured. Only their proportions matter."""

    step: float  # to the next entry of an index, with a look in a set that has been listed
    listing: float  # one member of a set
    seek: float  # a product, or its row in a set, by its id


_ON_SQLITE, _ON_POSTGRESQL = _Costs(0.25, 0.4, 0.8), _Costs(0.2, 0.3, 2.5)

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


class ProductSet(NamedTuple):
    """The products that have a row in `table` with one of `ids` in `column`.

    Each of its SQL fragments takes `ids` as its one parameter.
    """

    size: int  # an estimate, as `share` is
    share: float  # of the catalog
    table: str
    column: str
    ids: Collection[int]

    def members(self) -> str:
        return f"SELECT product_id FROM {self.table} WHERE {among(self.column, 'bigint')}"

    def test(self, product_id: str, tested: float) -> str:
        """Return the condition that a product is a member, in the form that suits so many tests."""
        if is_worth_listing(self.size, tested):
            return is_listed_in(product_id, self.members())
        # With the sum, the database reads the product's few rows, and not one for each id.
        column = f"m.{self.column}" if len(self.ids) == 1 else f"m.{self.column} + 0"
        return f"""(SELECT 1 FROM {self.table} m WHERE m.product_id = {product_id}
            AND {among(column, "bigint")} LIMIT 1) IS NOT NULL"""


def count_published(filters: Filters) -> int:
    source, parameters = _source(filters, sets_of(filters, None), "product_by_id", walked=None)
    return int(fetch_all(f"SELECT count(*) FROM {source}", parameters)[0][0])


def count_members(filters: Filters) -> int:
    """Return the size of the filters' one set. Drafts count, and so does each overlap."""
    (only,) = sets_of(filters, None)
    pairs = f"SELECT DISTINCT {only.column}, product_id FROM {only.table}"
    sql = f"SELECT count(*) FROM ({pairs} WHERE {only.column} IN ({_numbers(only.ids)})) AS pairs"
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
    sets = sets_of(filters, counts)
    walked = _length_of_walk(sets, counts, stop)
    start_from = walked is None
    first = fields[0][0]
    index = _INDEX_BY["id" if start_from and first == "sort_price" else first]
    source, parameters = _source(filters, sets, index, walked)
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
        source = published_source(_INDEX_BY["featured"])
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


def sets_of(filters: Filters, counts: ListingCounts | None) -> list[ProductSet]:
    """Return the sets that a product must be in, smallest first. Without `counts`, all are tiny."""
    counts = counts or ListingCounts(1, 1, (1,) * len(filters.values))
    entries = "catalog_filterentry", "value_id"
    categories = "catalog_product_categories", "category_id"
    sized: list[tuple[int, tuple[str, str], Collection[int]]] = [
        (size, entries, each.value_ids)
        for size, each in zip(counts.values, filters.values, strict=True)
    ]
    if filters.brand_id:
        sized.append((counts.listing, entries, [brand_value_id(filters.brand_id)]))
    if filters.category_ids:
        sized.append((counts.listing, categories, filters.category_ids))
    return [
        ProductSet(size, min(1, max(size, 1) / max(counts.catalog, 1)), table, column, ids)
        for size, (table, column), ids in sorted(sized, key=lambda each: each[0])
    ]


def share_in(sets: Iterable[ProductSet]) -> float:
    return math.prod(each.share for each in sets)


def set_tests(sets: Iterable[ProductSet], product_id: str, tested: float) -> list[str]:
    """Return a test for each set. Each is applied only to the products that passed the last."""
    tests = []
    for each in sets:
        tests.append(each.test(product_id, tested))
        tested *= each.share
    return tests


def is_worth_listing(size: int, tested: float) -> bool:
    """True if listing a set once costs less than seeking each tested product in it."""
    return size * _costs().listing < tested * _costs().seek


def is_listed_in(product_id: str, ids: str) -> str:
    """Return a test against the query `ids`, from which neither database starts or makes a join."""
    if on_sqlite():
        return f"+{product_id} IN ({ids})"
    return f"({product_id} IN ({_as_list(ids)})) IS TRUE"


def _as_list(ids: str) -> str:
    """PostgreSQL takes this for ten rows. So it hashes them, and does not compile the statement."""
    return ids if on_sqlite() else f"SELECT unnest(ARRAY({ids})) AS product_id"


def in_price_range(filters: Filters) -> str:
    """Return a query of the published products whose own prices overlap the filters' range."""
    tests = _price_tests(filters)
    if filters.min_price:
        tests.append(f"sort_price >= {_lowest_sort_price(filters.min_price)}")
    return f"SELECT id FROM {' AND '.join([published_source('product_by_price'), *tests])}"


def count_in_price_range(filters: Filters, up_to: int) -> int:
    some = f"{in_price_range(filters)} ORDER BY sort_price LIMIT {up_to:d}"
    return int(fetch_all(f"SELECT count(*) FROM ({some}) AS priced")[0][0])


def published_source(index: str) -> str:
    """Return what follows FROM, to which more conditions may be added."""
    return f"catalog_product {f'INDEXED BY {index}' * on_sqlite()} WHERE status = 'published'"


def _costs() -> _Costs:
    return _ON_SQLITE if on_sqlite() else _ON_POSTGRESQL


def _length_of_walk(sets: Sequence[ProductSet], counts: ListingCounts, stop: int) -> float | None:
    """Return how far a walk goes for `stop` matches, or `None` to start from the smallest set."""
    if not sets:
        return stop
    costs, margin = _costs(), WALK_MARGIN if len(sets) > 1 else 1

    def cost_of_tests(some: Sequence[ProductSet], tested: float) -> float:
        cost = 0.0
        for each in some:
            cost += min(each.size * costs.listing, tested * costs.seek)
            tested *= each.share
        return cost

    walked = min(stop * margin / share_in(sets), counts.catalog)
    size, others = sets[0].size, sets[1:]
    by_members = size * (costs.listing + share_in(others) * costs.seek) + cost_of_tests(
        others, size
    )
    return walked if walked * costs.step + cost_of_tests(sets, walked) < by_members else None


def _source(
    filters: Filters, sets: Sequence[ProductSet], index: str, walked: float | None
) -> tuple[str, list[str]]:
    """Return what follows FROM, with its parameters."""
    if walked is None and sets:  # the sets are intersected before any product is read
        ids = sets[0].members()
        if others := " AND ".join(set_tests(sets[1:], "own.product_id", sets[0].size)):
            ids = f"SELECT product_id FROM ({_as_list(ids)}) AS own WHERE {others}"
        tests = [f"id IN ({ids})" if on_sqlite() else f"id = ANY(ARRAY({ids}))"]
    else:
        tests = set_tests(sets, "catalog_product.id", walked or 0)
    conditions = [published_source(index), *_price_tests(filters), *tests, *_other_tests(filters)]
    return " AND ".join(conditions), [listed(each.ids) for each in sets]


def conditions_of(filters: Filters) -> list[str]:
    """Return the tests of a row of `catalog_product`, apart from its sets."""
    return _price_tests(filters) + _other_tests(filters)


def own_row_tests(filters: Filters, product_id: str) -> list[str]:
    """Return `conditions_of` as at most one test, for a statement that has only a product's id."""
    if not (conditions := conditions_of(filters)):
        return []
    product = f"{published_source('product_by_id')} AND catalog_product.id = {product_id}"
    # As a value, so that PostgreSQL makes no join of it, and stops when it has enough.
    return [f"(SELECT 1 FROM {' AND '.join([product, *conditions])}) IS NOT NULL"]


def _price_tests(filters: Filters) -> list[str]:
    low, high, conditions = filters.min_price, filters.max_price, []
    if low is not None:
        conditions.append(f"catalog_product.sort_price + catalog_product.price_spread >= {low:d}")
    if high is not None:
        conditions.append(f"catalog_product.sort_price <= {high:d}")
    return conditions


def _other_tests(filters: Filters) -> list[str]:
    """Return the tests that read a product's variants. They are the dearest, and so come last."""
    conditions = []
    if filters.in_stock:  # then every variant that has a sort price can be bought
        conditions.append(_IS_IN_STOCK)
    # Each test so far shows that some variant passes it. With several, one variant must pass all.
    if len(tests := _variant_tests(filters)) > 1:
        one_passes = f"""(SELECT 1 FROM catalog_variant v WHERE v.product_id = catalog_product.id
            AND {" AND ".join(tests)} LIMIT 1) IS NOT NULL"""
        if sum(each.can_differ_by_variant for each in filters.values) < 2:
            one_passes = f"(catalog_product.price_spread = 0 OR {one_passes})"
        conditions.append(one_passes)
    return conditions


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


def _numbers(ids: Iterable[int]) -> str:
    return ", ".join(f"{pk:d}" for pk in ids)
