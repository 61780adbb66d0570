import json
import re
from xml.etree import ElementTree

import pytest

from dallah.shop.catalog.categories import save_category
from tests.support import build
from tests.support.html import Page, card_names

NASTY = '</script><img src=x onerror="alert(1)"> {{ 7*7 }} %(x)s'


def test_arabic_is_first_and_english_has_a_prefix(visitor):
    build.product("بن هرري", name_en="Harari")

    arabic = visitor.get("/", headers={"Accept-Language": "en"})
    english = visitor.get("/en/")

    assert Page(arabic).all("html") == [{"lang": "ar", "dir": "rtl"}]
    assert Page(english).all("html") == [{"lang": "en", "dir": "ltr"}]
    assert (card_names(arabic), card_names(english)) == (["بن هرري"], ["Harari"])
    assert "120.00 ر.س" in Page(arabic).text
    assert "SAR 120.00" in Page(english).text


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", ["ج", "ب", "أ"]),
        ("?sort=price-asc", ["ب", "ج", "أ"]),
        ("?sort=price-desc", ["أ", "ج", "ب"]),
        ("?sort=nonsense", ["ج", "ب", "أ"]),
        ("?min=15&max=٢٥٫٥", ["ج"]),
        ("?min=25&max=15", ["ج"]),
        ("?stock=1", ["ج", "أ"]),
    ],
)
def test_a_category_lists_its_descendants_sorted_and_filtered(visitor, query, names):
    top = build.category("قهوة")
    deep = build.category("فاتح", build.category("مختصة", top))
    build.product("أ", price=3000, categories=[top, deep])
    build.product("ب", price=1000, stock=0, categories=[deep])
    build.product("ج", price=2000, stock=None, categories=[deep])
    build.product("مسودة", categories=[top], status="draft")
    build.product("خارج")

    assert card_names(visitor.get(f"/categories/قهوة{query}")) == names


def test_a_price_filter_that_is_no_number_is_explained_and_kept(visitor):
    build.product()

    page = Page(visitor.get("/en/products?min=cheap"))

    assert "Write the amount in digits" in page.text
    assert page.value("min") == "cheap"


def test_pages_keep_the_sort_and_end(visitor):
    for number in range(25):
        build.product(f"منتج {number}", price=100 + number)

    first = Page(visitor.get("/products?sort=price-asc"))

    assert card_names(visitor.get(first.all("a", rel="next")[0]["href"])) == ["منتج 24"]
    assert visitor.get("/products?page=3").status_code == 404


def test_a_product_page_tells_search_engines_what_it_sells(visitor):
    picture = build.picture()
    product = build.product("قهوة عربيّة", sku="Q1", stock=0, pictures=[picture])
    path = "/products/%D9%82%D9%87%D9%88%D8%A9-%D8%B9%D8%B1%D8%A8%D9%8A%D8%A9"

    response = visitor.get(f"/en{path}?utm_source=x")

    page = Page(response)
    assert product.slug == "قهوة-عربية"
    assert page.all("link", rel="canonical")[0]["href"] == f"http://shop.test/en{path}"
    assert page.all("link", hreflang="ar")[0]["href"] == f"http://shop.test{path}"
    assert page.all("meta", property="og:image")[0]["content"].endswith(picture.url(800))
    data = json.loads(re.search(r'ld\+json">(.*?)</script>', response.text)[1])
    offer = data["offers"][0]
    assert (data["name"], offer["sku"], offer["price"]) == ("قهوة عربيّة", "Q1", "120.00")
    assert offer["availability"] == "https://schema.org/OutOfStock"


def test_related_products_come_from_the_same_family(visitor):
    top = build.category("قهوة")
    build.product("جار", categories=[build.category("داكن", top)])
    build.product("غريب")
    product = build.product("بن", categories=[build.category("فاتح", top)])

    assert card_names(visitor.get(product.path)) == ["جار"]


def test_changed_slugs_redirect_straight_to_the_newest(visitor):
    product, category = build.product(slug="one"), build.category(slug="old")
    visitor.get("/products/one")
    build.edit_product(product, slug="two")
    build.edit_product(product, slug="three")
    category.slug = "new"
    save_category(category)

    for old, new in [
        ("/products/one?utm_source=ad", "/products/three?utm_source=ad"),
        ("/en/products/two", "/en/products/three"),
        ("/categories/old", "/categories/new"),
        ("/products/three/", "/products/three"),
        ("/en", "/en/"),
    ]:
        response = visitor.get(old)
        assert (response.status_code, response.headers["Location"]) == (301, new)


def test_a_draft_is_nowhere(visitor):
    build.product("سري", slug="secret", status="draft")

    assert visitor.get("/products/secret").status_code == 404
    assert visitor.get("/api/v1/products/secret").status_code == 404
    assert card_names(visitor.get("/search?q=سري")) == []
    assert "products-" not in visitor.get("/sitemap.xml").text


def test_the_sitemap_lists_every_page_in_both_languages(new_visitor, configure):
    configure(public_url="https://shop.example")
    visitor = new_visitor()
    build.product(slug="beans", categories=[build.category(slug="coffee")])

    def locations(url):
        return [
            loc.text
            for loc in ElementTree.fromstring(visitor.get(url).content).findall(".//{*}loc")
        ]

    assert "Sitemap: https://shop.example/sitemap.xml" in visitor.get("/robots.txt").text
    assert {url for file in locations("/sitemap.xml") for url in locations(file)} == {
        f"https://shop.example{prefix}{path}"
        for prefix in ("", "/en")
        for path in ("/", "/products", "/categories/coffee", "/products/beans")
    }


def test_the_merchants_and_the_shoppers_text_stays_text(visitor):
    category = build.category(NASTY, slug="c", description=NASTY)
    build.product(NASTY, slug="p", summary=NASTY, description=NASTY, categories=[category])

    for response in (
        *(visitor.get(path) for path in ("/", "/categories/c", "/products/p")),
        visitor.get("/search", params={"q": NASTY, "min": NASTY}),
    ):
        page = Page(response)
        assert page.all("img") == []
        assert NASTY in page.text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/nowhere", 404),
        ("/products/%00", 400),
        ("/products/%ff", 404),
        ("/search?q=%00%22%27*()&sort=%00&page=%D9%A1", 200),
        ("/products?page=" + "9" * 400 + "&min=" + "9" * 29, 200),
        ("/sitemaps/products-" + "9" * 40 + ".xml", 404),
        ("/search?q=" + "a" * 5000, 414),
        ("/media/../secret_key", 404),
        ("/media/" + "0" * 24 + ".webp", 404),
    ],
)
def test_odd_addresses_get_a_plain_answer(visitor, path, status):
    assert visitor.get(path).status_code == status


def test_a_missing_page_is_explained_in_its_language(visitor):
    assert "لم نجد هذه الصفحة" in visitor.get("/nowhere").text
    assert "We could not find this page" in visitor.get("/en/nowhere").text


def test_pictures_and_the_stylesheet_are_cached_for_ever(visitor):
    build.product(pictures=[build.picture()])
    page = Page(visitor.get("/"))

    for url in (page.all("img")[0]["src"], page.all("link", rel="stylesheet")[0]["href"]):
        assert "immutable" in visitor.get(url).headers["Cache-Control"]
