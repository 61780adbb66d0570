from collections import Counter
from random import Random

import pytest

from dallah.loadtest.discovery import Catalog
from dallah.loadtest.mix import Mix, Visit

CATALOG = Catalog(
    [f"/products/{n}" for n in range(1000)],
    ["/products"],
    ["بن هرري فاخر", "7"],
    [{"product": "1"}],
)


def visits(catalog, orders):
    return list(Mix(catalog, Random(1)).visits(350, 100, orders=orders))


def test_a_sale_day_has_its_rate_and_shares():
    plan = visits(CATALOG, orders=True)
    seen = Counter(visit for _, visit in plan)
    seen[Visit.CART] *= 2

    assert seen.pop(Visit.ORDER) == 100
    assert seen.total() in (35_000, 35_001)
    assert [seen[visit] / 350 for visit in list(Visit)[:4]] == pytest.approx(
        [70, 20, 7, 3], abs=0.5
    )
    assert plan == sorted(plan, key=lambda each: each[0])


def test_no_order_unless_asked_and_no_cart_without_stock():
    plan = visits(CATALOG._replace(for_sale=[]), orders=False)

    assert {visit for _, visit in plan} == {Visit.PRODUCT, Visit.CATEGORY, Visit.SEARCH}


def test_products_follow_zipfs_law_and_searches_vary():
    mix = Mix(CATALOG, Random(1))
    seen = Counter(mix.page(Visit.PRODUCT) for _ in range(30_000))

    assert seen["/products/0"] / seen["/products/9"] == pytest.approx(10, rel=0.15)
    assert len({mix.page(Visit.SEARCH) for _ in range(300)}) > 15
