"""Filters, brands and attributes, as a shopper without JavaScript and a program meet them."""

import json
import re

import pytest

from dallah.shop.catalog.brands import delete_brand, merge_brand, save_brand
from dallah.shop.catalog.listing_data import stale_product_ids
from dallah.shop.catalog.models import Brand
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.search.find import find
from dallah.web import listing_cache
from dallah.web.storefront import listing
from tests.support import build, shopping
from tests.support.build import attribute, named
from tests.support.html import Page, card_names
from tests.support.sheets import run, sample


@pytest.fixture
def shoes(shop):
    shelf = build.category(slug="shoes")
    for name, brand, variants in (
        ("shoe one", "Nike", [("A41", 15000, 5, "41"), ("A42", 25000, 1, "42")]),
        ("shoe two", "Puma", [("B41", 10000, 5, "41"), ("B42", 18000, 1, "42")]),
        ("shoe three", "Nike", [("C42", 10000, 0, "42"), ("C43", 12000, 5, "43")]),
    ):
        build.product_with_variants(name, ["Size"], *variants, brand=brand, categories=[shelf])


def counts(reply):
    """Each offered value with its count, and a star if it is ticked."""
    found = re.findall(r'value="([^"]+)"( checked)?><span>.*?<small[^>]*>(.*?)<', reply.text)
    return {value + "*" * bool(ticked): count for value, ticked, count in found}


def test_price_order_and_filters_follow_variants_that_can_be_bought(visitor):
    run(sample("sold-out-cheapest.csv"))
    right = {
        "sort=price-asc": ["بخور", "مبخرة", "دهن عود"],
        "max=50&stock=1": [],
        "min=100&max=200": ["دهن عود"],
        "min=300": ["دهن عود"],
        "min=300&sort=price-asc": ["دهن عود"],
        "min=200&max=300": [],
    }

    for query, names in right.items():
        assert card_names(visitor.get(f"/products?{query}")) == names
        items = visitor.get(f"/api/v1/products?{query}").json()["items"]
        assert [each["name"] for each in items] == names


@pytest.mark.parametrize("path", ["/products?", "/categories/shoes?", "/search?q=shoe&"])
def test_values_are_alternatives_and_counts_follow_the_other_filters(visitor, shoes, path):
    whole = visitor.get(path)
    narrowed = visitor.get(f"{path}brand=nike&filter=size:42&filter=size:43&sort=price-asc")
    one_variant = visitor.get(f"{path}filter=size:42&stock=1&max=200")

    assert counts(whole) == {
        "nike": "2",
        "puma": "1",
        "size:41": "2",
        "size:42": "2",
        "size:43": "1",
    }
    assert [name.split()[-1] for name in card_names(narrowed)] == ["three", "one"]
    assert counts(narrowed) == {
        "nike*": "2",
        "puma": "1",
        "size:41": "1",
        "size:42*": "1",
        "size:43*": "1",
    }
    assert one_variant.text.count('<li class="card') == 1
    assert "two" in one_variant.text


def test_each_search_engine_filters_counts_and_sorts(visitor, shoes, each_engine):
    build.product("sock", brand="Nike")

    reply = visitor.get("/search?q=shoe&brand=nike&filter=size:41&filter=size:43&sort=price-asc")

    assert card_names(reply) == ["<mark>shoe</mark> three", "<mark>shoe</mark> one"]
    assert (counts(reply)["nike*"], counts(reply)["puma"]) == ("2", "1")


def test_cached_lists_follow_an_order_and_its_cancellation(visitor, shoes):
    def seen():
        pages = [visitor.get(path) for path in ("/products", "/brands/nike?filter=size:42")]
        assert visitor.get("/brands/nike?filter=size:42").headers["X-Cache"] == "HIT"
        api = visitor.get("/api/v1/products?min=200").json()["items"]
        return counts(pages[0])["size:42"], card_names(pages[1]), len(api)

    before = seen()
    order = build.order(("A42", 1))
    sold_out = seen()
    cancel_order(order.id, actor="")

    assert [before, sold_out, seen()] == [("2", ["shoe one"], 1), ("1", [], 0), before]


def test_a_lists_order_and_counts_follow_each_kind_of_edit(visitor):
    first, second = (build.product(name, tags=[named(name)]) for name in ("one", "two"))

    def shown():
        reply = visitor.get("/products")
        return card_names(reply), counts(reply)

    assert shown() == (["two", "one"], {"one": "1", "two": "1"})
    build.edit_product(first, featured=True)
    assert shown()[0] == ["one", "two"]
    build.edit_product(second, tags=[named("new")])
    assert shown()[1] == {"new": "1", "one": "1"}
    build.edit_product(second, tags=[named("NEW")])  # the same value, spelt otherwise
    assert "<span>NEW" in re.sub("</?bdi>", "", visitor.get("/products").text)
    build.edit_product(first, status="draft")
    assert shown() == (["two"], {})


def test_each_filter_in_use_has_a_link_that_removes_only_it(visitor, shoes):
    page = Page(visitor.get("/en/products?brand=nike&filter=SIZE:٤٢&max=300&sort=newest"))

    links = [a for a in page.all("a", rel="nofollow") if "aria-label" in a]
    assert {a["aria-label"][19:-1]: a["href"][13:] for a in links} == {
        "Nike": "max=300&sort=newest&filter=size%3A42",
        "Size: 42": "max=300&sort=newest&brand=nike",
        "Up to SAR\xa0300.00": "sort=newest&brand=nike&filter=size%3A42",
    }


def test_a_long_list_is_counted_on_request_and_only_so_far(visitor, shoes, monkeypatch):
    monkeypatch.setattr(listing, "FACETS_WITH_LIST", 2)
    monkeypatch.setattr(listing_cache, "MOST_COUNTED", 2)

    plain, counted = (visitor.get(f"/products?brand=nike{more}") for more in ("", "&counts=1"))

    assert counts(plain) == {}
    assert Page(plain).all("input", type="hidden", name="brand", value="nike")
    assert Page(plain).all("button", name="counts")
    assert counts(counted) == {
        "nike*": "1+",
        "puma": "1+",
        "size:41": "1",
        "size:42": "1",
        "size:43": "1",
    }


def test_only_a_few_real_values_get_into_the_page_cache(visitor, shoes):
    junk = "brand=nobody tag=x filter=size:99 filter=SIZE:42 filter=x sort=x stock=x min=x page=01"
    for query in (*junk.split(), "counts=x", "brand=nike&brand=puma&filter=size:42"):
        for path in ("/products?", "/search?q=shoe&"):
            reply = visitor.get(path + query)
            assert (reply.status_code, reply.headers["Cache-Control"]) == (200, "private, no-store")

    visitor.get("/products?brand=nike&brand=puma")
    assert visitor.get("/products?brand=puma&x=1&brand=nike&brand=puma").headers["X-Cache"] == "HIT"
    assert "Disallow: /*?filter=" in visitor.get("/robots.txt").text


def test_the_api_filters_counts_and_pages(visitor, shoes):
    query = "category=shoes&brand=nike&brand=puma&filter=size:42&counts=1&limit=1"
    first = visitor.get(f"/api/v1/products?{query}").json()
    second = visitor.get(f"/api/v1/products?{query}&cursor={first['next']}").json()
    searched = visitor.get(f"/api/v1/products?{query}&q=shoe").json()

    assert [each["items"][0]["brand"]["slug"] for each in (first, second)] == ["nike", "puma"]
    assert second["next"] is None
    assert first["filters"] == searched["filters"]
    assert first["filters"][1]["values"][1] == {
        "value": "size:42", "name": "42", "name_en": "", "count": 2, "chosen": True
    }  # fmt: skip
    for bad in ("category=none", "min=x", "sort=x", "filter=x"):
        assert visitor.get(f"/api/v1/products?{bad}").status_code == 422


def test_a_brands_page_follows_a_rename_a_merge_and_a_deletion(visitor, shoes):
    build.product(brand="Secret", status="draft")
    nike, puma, _secret = Brand.objects.order_by("pk")
    assert card_names(visitor.get("/brands/nike")) == ["shoe three", "shoe one"]
    for path in ("/brands", "/sitemaps/pages.xml", "/api/v1/brands"):
        assert set(re.findall(r"/brands/(\w+)", visitor.get(path).text)) == {"nike", "puma"}

    nike.name, nike.slug = "نايك", "naik"
    save_brand(nike)
    merge_brand(puma.pk, nike.pk)
    build.run_jobs()

    for slug in ("nike", "puma"):
        assert visitor.get(f"/en/brands/{slug}").headers["Location"] == "/en/brands/naik"
        assert len(card_names(visitor.get(f"/products?brand={slug}"))) == 3
    assert len(find("نايك")) == 3

    delete_brand(nike.pk)
    build.run_jobs()

    assert [visitor.get(f"/brands/{slug}").status_code for slug in ("naik", "puma")] == [404, 404]
    assert (find("نايك"), stale_product_ids()) == ([], [])


def test_a_products_page_shows_its_brand_attributes_tags_and_seo_texts(visitor):
    product = build.product(
        slug="p",
        name_en="Harrar",
        brand="دلة/Dallah",
        tags=[named("هدية/<Gift>")],
        attributes=[attribute("المنشأ/Origin", "إثيوبيا/Ethiopia", "اليمن")],
        seo_title="أفضل بن",
        seo_description="وصف للمحركات",
        seo_description_en="For engines",
    )

    arabic, english = visitor.get("/products/p"), visitor.get("/en/products/p")

    data = json.loads(re.search(r'ld\+json">(.*?)</script', english.text)[1])
    assert data["brand"] == {"@type": "Brand", "name": "Dallah"}
    assert data["additionalProperty"] == [
        {"@type": "PropertyValue", "name": "Origin", "value": "Ethiopia, اليمن"}
    ]
    assert "Origin Ethiopia, اليمن <Gift>" in Page(english).text
    assert "<title>أفضل بن ·" in arabic.text
    assert "<title>Harrar ·" in english.text
    assert Page(english).all("meta", name="description", content="For engines")
    [tag] = Page(arabic).all("a", rel="nofollow", **{"class": "chip"})
    for link in (tag, *Page(arabic).all("a", href=product.brand.path)):
        assert card_names(visitor.get(link["href"])) == [product.name]


def test_a_shopper_never_sees_the_cost(visitor):
    product = build.edit_product(build.product(sku="BN", slug="p"), variant={"cost": 731913})
    shopping.add(visitor, product.pk)
    paths = "/products /products/p /cart /checkout /api/v1/products /api/v1/products/p"
    replies = [visitor.get(path) for path in paths.split()]
    replies.append(visitor.get(shopping.check_out(visitor).headers["Location"]))
    key = {"Idempotency-Key": "k"}
    replies.append(visitor.post("/api/v1/orders", json=build.order_body("BN"), headers=key))

    assert all(reply.is_success for reply in replies)
    assert not [each.url for each in replies if re.search(r'7,?319[.]?13|"cost"', each.text)]
