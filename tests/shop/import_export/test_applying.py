"""The catalog changes between an import's plan and its batch."""

import pytest

from dallah.shop.catalog.categories import delete_category
from dallah.shop.catalog.editing import delete_products
from dallah.shop.catalog.models import Product
from dallah.shop.import_export import runner
from dallah.shop.integrity import find_problems
from tests.support import build
from tests.support.sheets import catalog, run

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def meanwhile(monkeypatch):
    def arrange(action):
        apply = runner.apply

        def act_first(*arguments):
            monkeypatch.setattr(runner, "apply", apply)
            action()
            return apply(*arguments)

        monkeypatch.setattr(runner, "apply", act_first)

    return arrange


def test_an_edit_and_a_sale_made_meanwhile_are_kept(meanwhile):
    made = build.product("بن", sku="A", stock=10)
    meanwhile(lambda: (build.edit_product(made, name="بن هرري"), build.order(("A", 2))))

    run("sku,price\nA,7")

    assert (catalog(), list(find_problems())) == ([("A", "بن هرري", 700, 8, "published")], [])


def test_another_import_of_the_same_file_makes_no_duplicate(meanwhile):
    text = "name,price,stock\nبن,5,3\nشاي,7,4"
    meanwhile(lambda: run(text))

    report = run(text)

    assert (catalog("product__name"), report.unchanged) == ([("بن",), ("شاي",)], 2)


def test_a_product_deleted_meanwhile_is_reported(meanwhile):
    made = build.product(sku="A")
    meanwhile(lambda: delete_products([made.pk]))

    report = run("sku,price\nA,7")

    assert (report.products, [note.row for note in report.skipped]) == (0, [2])


def test_a_category_deleted_meanwhile_is_made_again(meanwhile):
    made = build.category("قهوة")
    meanwhile(lambda: delete_category(made.pk))

    run("name,price,category\nبن,7,قهوة")

    assert Product.objects.get().categories.get().name == "قهوة"


def test_rows_far_apart_change_one_products_variants():
    build.product_with_options()
    filler = "".join(f"S{n},بن {n},5,1\n" for n in range(220))

    run(f"sku,name,price,stock\nCO-250,,1,1\n{filler}CO-500,,2,2\n")

    assert catalog("price", "stock__quantity")[:2] == [(100, 1), (200, 2)]


def test_one_batch_changes_only_a_price_here_and_a_name_there():
    run("sku,name,price\nA,بن,5\nB,شاي,6")
    before = Product.objects.get(name="بن").updated_at

    run("sku,name,price\nA,بن,7\nB,شاي أخضر,8")

    found = Product.objects.order_by("pk").values_list("name", "sort_price", "updated_at")
    assert [(name, price, at > before) for name, price, at in found] == [
        ("بن", 700, True),
        ("شاي أخضر", 800, True),
    ]
