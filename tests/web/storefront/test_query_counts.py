"""Each page's queries on a cache miss, pinned, with a small catalog and with a larger one."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dallah.infra.pagecache import fragment_cache
from tests.support import build, shopping

EXPECTED = {
    "/": 3,
    "/products": 6,  # the first list loads its size, and whether the shop has any filter values
    "/products?page=1": 1,  # its ids and facets are in the fragment cache
    "/products?sort=price-asc&min=1&stock=1": 4,
    "/products?brand=b0&brand=b1&filter=origin:o0": 11,
    "/categories/top": 5,
    "/brands": 2,
    "/brands/b0": 5,  # a list of one product has no facets to count
    "/products/p0": 3,
    "/search?q=قهوة": 5,
    "/cart": 1,
    "/checkout": 1,
    "order": 1,
    "/nowhere": 1,
    "/sitemap.xml": 1,
    "/sitemaps/pages.xml": 3,
    "/api/v1/products": 5,
    "/api/v1/products/p0": 5,
}


@pytest.mark.parametrize("size", [2, 30])
def test_query_counts_do_not_grow_with_the_catalog(visitor, size, monkeypatch, fixed_statistics):
    monkeypatch.setattr(fragment_cache, "MAX_RECORDS", 0)  # each page loads its own cards
    top, picture = build.category(slug="top"), build.picture()
    for number in range(size):
        category = build.category(f"فرع {number}", top, picture=picture)
        made = build.product(
            f"قهوة {number}",
            sku=f"S{number}",
            slug=f"p{number}",
            categories=[category],
            pictures=[picture],
            brand=f"b{number}",
            attributes=[build.attribute("origin", f"o{number}")],
        )
        shopping.add(visitor, made.pk)
    order = build.order(*((f"S{number}", 1) for number in range(size)))

    counts = {}
    for path in EXPECTED:
        with CaptureQueriesContext(connection) as queries:
            response = visitor.get(order.path if path == "order" else path)
        assert response.status_code == (404 if path == "/nowhere" else 200)
        counts[path] = len(queries)

    # A search that fits on its page also counts its facets.
    assert counts == EXPECTED | {"/search?q=قهوة": EXPECTED["/search?q=قهوة"] + (size == 2)}


def test_a_list_of_cards_that_other_pages_have_shown_takes_one_query(
    visitor, django_assert_num_queries
):
    build.product()
    visitor.get("/products")

    with django_assert_num_queries(1):
        assert visitor.get("/products?sort=newest").headers["X-Cache"] == "MISS"


def test_after_a_change_of_price_a_list_loads_only_cards(visitor, django_assert_num_queries):
    made = build.product(brand="one")
    build.product(brand="two")
    visitor.get("/en/products")
    build.edit_product(made, variant={"price": 432100})

    with django_assert_num_queries(1):
        assert "4,321" in visitor.get("/en/products").text


def test_a_cached_page_makes_no_query(visitor, django_assert_num_queries):
    path = build.product().path
    visitor.get(path)

    with django_assert_num_queries(0):
        assert visitor.get(path).headers["X-Cache"] == "HIT"
