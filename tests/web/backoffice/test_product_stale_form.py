from datetime import UTC, datetime

from dallah.shop.catalog.change_variant import change_variant
from dallah.shop.catalog.editing import load_edits, save_products
from dallah.shop.catalog.models import Variant
from tests.support import build
from tests.web.backoffice.browsing import form_at


def opened(owner, product):
    return form_at(owner, f"/admin/products/{product.pk}/")


def test_what_the_merchant_did_not_touch_keeps_a_change_made_meanwhile(owner):
    product = build.product(description="سطر\nآخر")
    build.edit_product(product, variant={"sale_ends": datetime(2090, 1, 1, 0, 0, 30, tzinfo=UTC)})
    form = opened(owner, product)
    theirs = {
        "price": 9900,
        "compare_at": 15000,
        "sale_price": 8000,
        "sale_ends": datetime(2091, 1, 1, tzinfo=UTC),
        "sku": "THEIRS",
        "grams": 250,
        "picture_id": build.picture().pk,
    }
    build.edit_product(product, variant=theirs, status="draft", description="جديد")
    product.categories.add(coffee := build.category())

    reply = form.submit({"name": "اسمي", "variant-0-barcode": "123"})

    product.refresh_from_db()
    assert reply.status_code == 302
    assert Variant.objects.values(*theirs, "barcode").get() == theirs | {"barcode": "123"}
    assert (product.name, product.status, product.description) == ("اسمي", "draft", "<p>جديد</p>")
    assert list(product.categories.all()) == [coffee]


def test_a_price_that_the_merchant_typed_wins(owner):
    form = opened(owner, build.product_with_options())
    for sku in ("CO-250", "CO-500"):
        change_variant(sku, actor="api", price="77")

    form.submit({"variant-0-price": "60"})

    assert list(Variant.objects.order_by("pk").values_list("price", flat=True)) == [6000, 7700]


def test_a_value_renamed_meanwhile_is_not_renamed_back(owner):
    product = build.product_with_options()
    form = opened(owner, product)
    edit = load_edits([product.pk])[product.pk]
    edit.product.options[0]["values"][0]["name"] = "ربع"
    edit.variants[0].variant.choices = ["ربع"]
    save_products([edit], actor="colleague")

    reply = form.submit()

    assert (reply.status_code, Variant.objects.get(sku="CO-250").choices) == (422, ["ربع"])
