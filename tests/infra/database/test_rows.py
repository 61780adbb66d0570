from datetime import UTC, datetime

from dallah.infra.database import rows
from dallah.shop.catalog.models import Product

AWKWARD = ["100%s {} %", 'قهوة "عربية" \\ ☕', "NULL", "12"]
MOMENT = datetime(2027, 3, 25, 10, 0, 0, 123, tzinfo=UTC)


def inserted():
    products = [rows.blank(Product, slug=text, name=text, updated_at=MOMENT) for text in AWKWARD]
    rows.insert(products)
    return products


def test_new_rows_get_their_own_ids_also_after_a_deletion(shop):
    Product.objects.create(slug="gone", name="gone").delete()

    stored = [Product.objects.get(pk=product.pk) for product in inserted()]

    assert [(each.name, each.updated_at) for each in stored] == [(t, MOMENT) for t in AWKWARD]


def test_an_update_keeps_json_times_and_blanks(shop):
    first, second, *_others = inserted()
    first.options, first.reprice_at, first.name = [{"name": AWKWARD[1]}], MOMENT, "not written"

    rows.update([first, second], without=["name"])

    stored = Product.objects.order_by("pk").values_list("name", "options", "reprice_at")
    assert list(stored[:2]) == [(AWKWARD[0], first.options, MOMENT), (AWKWARD[1], [], None)]


def test_any_text_can_be_a_key(shop):
    inserted()

    found = rows.select("SELECT slug FROM catalog_product WHERE slug IN {}", [*AWKWARD, None, "x"])

    assert sorted(found) == sorted((text,) for text in AWKWARD)
