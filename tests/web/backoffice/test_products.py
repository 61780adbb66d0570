from datetime import UTC, datetime

from django.db import connection
from django.test.utils import CaptureQueriesContext

from dallah.shop.catalog.models import Product, Variant
from tests.support import build
from tests.web.backoffice.browsing import form_at, press

ADD = "/admin/products/add/"


def edit_form(client, product):
    return form_at(client, f"/admin/products/{product.pk}/")


def test_a_simple_product_needs_only_a_name_and_a_price(owner):
    category = build.category()
    typed = {"name": "هيل", "variant-0-price": "١٢٫٥", "variant-0-stock": "٧"}

    reply = form_at(owner, ADD).submit(typed | {"categories": [category.pk]})

    variant = Variant.objects.get()
    assert reply.headers["Location"] == f"/admin/products/{variant.product_id}/"
    assert (variant.price, variant.quantity, variant.product.slug) == (1250, 7, "هيل")
    assert list(variant.product.categories.all()) == [category]


def test_a_new_price_is_stored_and_on_the_storefront_at_once(owner, new_visitor):
    product, shopper = build.product(price=12000, slug="harari"), new_visitor()
    shopper.get(product.path)
    assert shopper.get(product.path).headers["X-Cache"] == "HIT"

    edit_form(owner, product).submit({"variant-0-price": "99.75"})

    assert Variant.objects.get().price == 9975
    assert "99.75" in shopper.get(product.path).text


def test_saving_an_untouched_form_changes_nothing(owner):
    product = build.product_with_options(description="سطر & آخر\nتحته\n\nفقرة")
    before = (list(Variant.objects.order_by("pk").values()), product.description, product.options)
    form = edit_form(owner, product)

    assert form.submit().status_code == 302

    product.refresh_from_db()
    after = (list(Variant.objects.order_by("pk").values()), product.description, product.options)
    assert after == before
    assert form.values["description"] == "سطر & آخر\nتحته\n\nفقرة"


def test_a_form_opened_earlier_does_not_undo_sales(owner):
    form = edit_form(owner, build.product_with_options(stock=10))
    build.order(("CO-250", 3), ("CO-500", 3))

    form.submit({"variant-1-stock": "15"})

    assert [build.stock_of("CO-250"), build.stock_of("CO-500")] == [7, 12]


def test_sharing_stock_pools_it_less_what_sold_meanwhile(owner):
    form = edit_form(owner, build.product_with_options(stock=10))
    build.order(("CO-250", 3))

    form.submit({"shared_stock": "on"})

    assert [build.stock_of("CO-250"), build.stock_of("CO-500")] == [17, 17]


def test_a_sale_is_typed_and_shown_in_the_shops_time_zone(owner):
    product = build.product()

    edit_form(owner, product).submit(
        {"variant-0-sale_price": "90", "variant-0-sale_starts": "2031-03-01T00:00"}
    )

    assert Variant.objects.get().sale_starts == datetime(2031, 2, 28, 21, tzinfo=UTC)
    assert edit_form(owner, product).values["variant-0-sale_starts"] == "2031-03-01T00:00"


def test_a_refusal_is_shown_beside_its_field_and_changes_nothing(owner):
    build.product(sku="TAKEN")
    product = build.product("هيل")

    reply = edit_form(owner, product).submit({"name": "زعفران", "variant-0-sku": "TAKEN"})

    assert reply.status_code == 422
    assert 'id="id_variant-0-sku_error">Another variant already has' in reply.text
    assert 'value="زعفران"' in reply.text
    assert Product.objects.get(pk=product.pk).name == "هيل"


def test_deleting_asks_first(owner):
    path = f"/admin/products/{build.product().pk}/delete/"

    assert (owner.get(path).status_code, Product.objects.count()) == (200, 1)
    assert (press(owner, path).status_code, Product.objects.count()) == (302, 0)


def test_the_list_finds_and_filters(owner):
    coffee = build.category()
    build.product("دلّة أصيلة", sku="POT-1", status="draft")
    build.product("بن هرري", stock=2, categories=[build.category("مختصة", parent=coffee)])

    def found(**query):
        text = owner.get("/admin/products/", params=query).text
        return [name for name in ("دلّة أصيلة", "بن هرري") if name in text]

    assert found() == ["دلّة أصيلة", "بن هرري"]
    assert found(q="اصيله دلة") == found(q="pot-") == found(tab="draft") == ["دلّة أصيلة"]
    assert found(tab="low") == found(category=coffee.pk) == ["بن هرري"]


def test_the_list_has_pages_and_a_fixed_number_of_queries(owner):
    picture = build.picture()

    def queries():
        with CaptureQueriesContext(connection) as captured:
            owner.get("/admin/products/")
        return len(captured)

    build.product(pictures=[picture])
    few = queries()
    for _ in range(26):
        build.product(pictures=[picture])

    assert queries() == few == 8
    assert owner.get("/admin/products/?page=2").text.count('class="row-link"') == 2
