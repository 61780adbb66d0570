"""What is kept between pages follows a change at the very next request."""

import re

from dallah.shop.catalog.editing import delete_products
from dallah.web.storefront import listing
from tests.support import build


def test_a_lists_size_and_a_products_neighbours(visitor):
    shelf = build.category(slug="shelf")
    first, second = (build.product(name, categories=[shelf]) for name in ("الأول", "الثاني"))

    def seen():
        page = visitor.get(first.path).text
        size = re.findall(r">(\d+) products?<", visitor.get("/en/categories/shelf").text)[0]
        return [name for name in ("الثاني", "الثالث") if name in page], size

    before = seen()
    third = build.product("الثالث", categories=[shelf])
    added = seen()
    build.edit_product(third, status="draft")
    hidden = seen()
    delete_products([second.pk])

    assert [before, added, hidden, seen()] == [
        (["الثاني"], "2"),
        (["الثاني", "الثالث"], "3"),
        (["الثاني"], "2"),
        ([], "1"),
    ]


def test_a_filtered_list_is_counted_some_pages_ahead(visitor, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    monkeypatch.setattr(listing, "COUNTED_AHEAD", 4)
    for _ in range(7):
        build.product()

    first, third, fifth = (visitor.get(f"/en/products?stock=1&page={n}") for n in (1, 3, 5))

    assert "More than 4 products" in first.text
    assert ">7 products<" in third.text
    assert fifth.status_code == 404
