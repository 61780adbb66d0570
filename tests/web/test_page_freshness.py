"""What the storefront purges, and what it leaves."""

import time
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from dallah.shop.catalog.editing import delete_products, load_edits, save_products
from dallah.shop.catalog.edits import Count
from dallah.shop.catalog.jobs import reprice_products
from dallah.shop.catalog.models import Rating
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.orders.models import Order
from dallah.shop.pictures.uploads import add_picture
from dallah.shop.reviews.moderation import switch_reviews
from dallah.shop.setup import set_up_shop
from dallah.shop.store.editing import editing_store
from tests.support import build, shopping
from tests.support.html import Page, card_names


@pytest.fixture
def travel(monkeypatch):
    real_now, real_time = timezone.now, time.time

    def forward(seconds):
        monkeypatch.setattr(timezone, "now", lambda: real_now() + timedelta(seconds=seconds))
        monkeypatch.setattr(time, "time", lambda: real_time() + seconds)

    return forward


def test_a_price_change_reaches_every_page_that_shows_it_and_no_other(visitor):
    coffee = build.category(slug="coffee")
    beans = build.product("بن", slug="beans", categories=[coffee])
    build.product(slug="neighbour", categories=[coffee])
    build.product(slug="kettle", categories=[build.category("أدوات")])
    showing = ["/", "/en/products", "/categories/coffee", "/search?q=بن", "/products/beans"]
    showing += ["/products/neighbour", "/api/v1/products", "/api/v1/products/beans"]
    for path in (*showing, "/products/kettle"):
        visitor.get(path)

    build.edit_product(beans, variant={"price": 7700})

    assert [path for path in showing if "77.00" not in visitor.get(path).text] == []
    assert visitor.get("/products/kettle").headers["X-Cache"] == "HIT"


def test_an_order_leaves_pages_cached_until_stock_flips(visitor):
    product = build.product("بن", sku="A", stock=10)
    for path in (product.path, "/products?stock=1"):
        visitor.get(path)

    build.order(("A", 1))
    assert visitor.get(product.path).headers["X-Cache"] == "HIT"
    build.order(("A", 9))

    assert Page(visitor.get(product.path)).all("p", **{"data-stock": "out"})
    assert card_names(visitor.get("/products?stock=1")) == []


def test_a_card_that_other_pages_have_shown_follows_its_product(visitor):
    beans = build.category()
    product = build.product("بن يمني فاخر", sku="A", stock=2, price=5000, categories=[beans])
    searches = iter(["بن", "يمني", "فاخر", "بن يمني"])

    def card():
        return visitor.get("/search", params={"q": next(searches)}).text.partition('"cards"')[2]

    assert "50.00" in card()
    build.edit_product(product, variant={"price": 7700})
    assert "77.00" in card()
    build.order(("A", 2))
    assert "sold-out" in card()
    build.sale(5000, categories=[beans])
    assert "38.50" in card()


def test_new_deleted_and_renamed_things_show_at_once(visitor):
    first = build.product("أول")
    visitor.get(first.path)

    second = build.product("ثان")
    assert card_names(visitor.get(first.path)) == ["ثان"]
    with editing_store() as store:
        store.name = "اسم جديد"
    assert "اسم جديد" in visitor.get(first.path).text
    delete_products([second.pk])
    assert card_names(visitor.get(first.path)) == []


@pytest.mark.parametrize("path", ["/", "/products/grinder"])
def test_a_product_that_comes_back_into_stock_returns_to_the_rows_that_left_it_out(visitor, path):
    for number in range(4):
        build.product(f"قديم {number}")
    kettle = build.product("غلاية", sku="A", stock=1)
    build.product("مطحنة", slug="grinder")

    def is_on_sale():
        cards = visitor.get(path).text.split('<li class="card')[1:]
        return any("غلاية" in card for card in cards if not card.startswith(" sold-out"))

    seen = [is_on_sale()]
    order = build.order(("A", 1))
    seen.append(is_on_sale())
    cancel_order(order.pk, actor="owner")
    seen.append(is_on_sale())
    for quantity in (0, 5, 0, None):
        edit = load_edits([kettle.pk])[kettle.pk]
        edit.variants[0].count = Count(quantity)
        save_products([edit], actor="owner")
        seen.append(is_on_sale())

    assert seen == [True, False, True, False, True, False, True]


def test_a_change_of_settings_loads_no_product_again(visitor):
    coffee = build.category(slug="coffee")
    build.product("بن يمني", categories=[coffee])
    visitor.get(coffee.path)
    with editing_store() as store:
        store.name = "اسم جديد"

    run = []
    with connection.execute_wrapper(lambda go, sql, *rest: run.append(sql) or go(sql, *rest)):
        page = visitor.get(coffee.path)

    assert "اسم جديد" in page.text
    assert card_names(page) == ["بن يمني"]
    assert run
    assert [sql for sql in run if "catalog_product" in sql] == []


def test_cards_follow_a_currency_with_another_smallest_unit(visitor):
    build.product(price=1250)
    assert "12.50" in visitor.get("/en/products").text

    set_up_shop(name="متجر", country_code="KW", currency="KWD")

    assert "12.500" in visitor.get("/en/products").text


def test_cards_lose_their_ratings_when_reviews_are_switched_off(visitor):
    switch_reviews(enabled=True, asks=False)
    Rating.objects.create(product=build.product(), reviews=2, stars=9)
    assert "4.5" in Page(visitor.get("/en/products")).text

    switch_reviews(enabled=False, asks=False)

    assert "4.5" not in Page(visitor.get("/en/products")).text


def test_a_picture_appears_when_its_job_has_run(visitor):
    product = build.product(pictures=[add_picture(build.image_bytes())])
    assert Page(visitor.get(product.path)).all("img") == []

    build.run_jobs()

    assert len(Page(visitor.get(product.path)).all("img")) == 1


def test_a_cached_page_ends_when_a_sale_starts_and_when_it_ends(visitor, travel):
    build.product("ثابت", price=10000)
    product, now = build.product("مخفض", price=12000), timezone.now()
    window = {
        "sale_starts": now + timedelta(seconds=100),
        "sale_ends": now + timedelta(seconds=200),
    }
    build.edit_product(product, variant={"sale_price": 9000, **window})

    seen = []
    for seconds in (0, 50, 101, 150, 201):
        travel(seconds)
        page = visitor.get(product.path)
        price = Page(page).all("meta", property="product:price:amount")[0]["content"]
        seen.append((price, page.headers["X-Cache"]))

    assert seen == [
        ("120.00", "MISS"),
        ("120.00", "HIT"),
        ("90.00", "MISS"),
        ("90.00", "HIT"),
        ("120.00", "MISS"),
    ]
    travel(101)
    reprice_products.call()
    assert card_names(visitor.get("/products?sort=price-asc")) == ["مخفض", "ثابت"]


def test_lists_follow_a_sale_at_its_very_end_without_waiting_for_the_next_minute(visitor, travel):
    product, ends = build.product("مخفض", price=12000), timezone.now() + timedelta(seconds=40)
    build.edit_product(product, variant={"sale_price": 500, "sale_ends": ends})
    reprice_products.call()

    seen = []
    for seconds in (30, 41):
        travel(seconds)
        build.run_jobs()
        seen.append([card_names(visitor.get(path)) for path in ("/offers", "/products?max=50")])

    assert seen == [[["مخفض"], ["مخفض"]], [[], []]]


def test_a_category_sale_ends_on_cached_pages_and_at_checkout_together(new_visitor, travel):
    coffee = build.category(slug="coffee")
    product = build.product(categories=[build.category("بن", parent=coffee)])
    build.sale(2500, categories=[coffee], ends=timezone.now() + timedelta(seconds=100))

    seen = []
    for seconds in (0, 50, 101):
        travel(seconds)
        shopper = new_visitor()
        pages = [shopper.get(path) for path in (product.path, coffee.path)]
        price = Page(pages[0]).all("meta", property="product:price:amount")[0]["content"]
        shopping.add(shopper, product.pk)
        shopping.check_out(shopper)
        paid = Order.objects.latest("number").subtotal
        seen.append((price, "90.00" in pages[1].text, paid, {p.headers["X-Cache"] for p in pages}))

    assert Order.objects.count() == 3
    assert seen == [
        ("90.00", True, 9000, {"MISS"}),
        ("90.00", True, 9000, {"HIT"}),
        ("120.00", False, 12000, {"MISS"}),
    ]
