import pytest
from hypothesis import given
from hypothesis import strategies as st

from dallah.shop.catalog.models import Product
from dallah.shop.search.find import find
from tests.support import build


@pytest.fixture
def names(shop):
    build.product("إبريق القهوة", name_en="Café kettle", sku="KT-1")
    build.product("بن 200جرام", sku="BN-200")
    build.product("لبن بني 2000 مل")
    build.product("فنجان", description="<p>يناسب <b>القهوة</b></p>")
    return lambda query: [Product.objects.get(pk=pk).name for pk in find(query)]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("ابريق", ["إبريق القهوة"]),
        ("قَهْـوه", ["إبريق القهوة", "فنجان"]),
        ("البن", ["بن 200جرام"]),
        ("بن", ["بن 200جرام"]),
        ("٢٠٠ جرام", ["بن 200جرام"]),
        ("فنج", ["فنجان"]),
        ("CAFE kett", ["إبريق القهوة"]),
        ("kt-1", ["إبريق القهوة"]),
        ("ابريق لبن", []),
        ('" OR * NOT', []),
    ],
)
def test_finding(names, query, found):
    assert names(query) == found


def test_an_edit_is_searchable_at_once(shop):
    product = build.product("هيل")

    build.edit_product(product, name="زعفران")

    assert (find("هيل"), find("زعفران")) == ([], [product.pk])


@given(query=st.text())
def test_no_query_breaks_either_database(shop, query):
    assert find(query) == []
