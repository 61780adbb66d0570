from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from dallah.infra.outbox.models import Job
from dallah.shop.catalog import repricing
from dallah.shop.catalog.categories import delete_category, save_category
from dallah.shop.catalog.editing import load_edits, save_products
from dallah.shop.catalog.jobs import is_spreading_sales
from dallah.shop.catalog.models import Sale, Variant
from dallah.shop.catalog.offer import offer_for
from dallah.shop.catalog.sales import add_to_sale, delete_sale, remove_from_sale, save_sale
from dallah.shop.refusal import BadInput, Conflict
from tests.support import build

pytestmark = pytest.mark.usefixtures("shop")


def prices():
    variants = list(Variant.objects.select_related("product").order_by("pk"))
    found = [offer_for(variant, timezone.now()).price for variant in variants]
    assert [variant.product.sort_price for variant in variants] == found
    return found


def test_a_category_sale_covers_its_descendants_until_it_is_deleted():
    coffee = build.category()
    beans = build.category("بن", parent=coffee)
    for homes in ([coffee], [beans], [build.category("أدوات")], []):
        build.product(categories=homes)

    sale = build.sale(2500, categories=[coffee])
    during = prices()
    delete_sale(sale.pk)

    assert (during, prices()) == ([9000, 9000, 12000, 12000], [12000] * 4)


def test_a_product_gets_and_loses_the_sale_as_it_is_made_edited_and_moved():
    coffee = build.category()
    build.sale(2500, categories=[coffee])
    product = build.product(categories=[coffee])
    seen = prices()

    build.edit_product(product, variant={"price": 10000})
    seen += prices()
    for homes in ([], [coffee.pk]):
        edit = load_edits([product.pk])[product.pk]
        edit.category_ids = homes
        save_products([edit], actor="test")
        seen += prices()

    assert seen == [9000, 7500, 10000, 7500]


def test_moving_or_deleting_a_category_changes_its_products_prices():
    coffee, beans = build.category(), build.category("بن")
    build.product(categories=[beans])
    build.sale(2500, categories=[coffee])

    beans.parent = coffee
    save_category(beans)
    moved = prices()
    delete_category(beans.pk)

    assert (moved, prices()) == ([9000], [12000])


def test_chosen_products_follow_the_sale_as_it_changes():
    first, second = build.product(), build.product()
    sale = build.sale(2500)

    add_to_sale(sale, [first.pk, second.pk])
    remove_from_sale(sale, [second.pk])
    sale.rate = 5000
    save_sale(sale, [])

    assert prices() == [6000, 12000]


def test_a_job_finishes_what_a_crash_left_undone(monkeypatch):
    coffee = build.category()
    build.product(categories=[coffee])
    with monkeypatch.context() as patch:
        patch.setattr(repricing, "reprice", lambda ids: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            build.sale(2500, categories=[coffee])
    after_crash = prices()

    Job.objects.update(due_at=timezone.now())
    build.run_jobs()

    assert (after_crash, prices()) == ([12000], [9000])


def test_a_sale_adds_no_query_to_a_page(visitor):
    coffee = build.category()
    product = build.product(categories=[coffee])

    def queries():
        save_category(coffee)  # purges every page
        run = []  # Django's own log has no text for a prepared statement
        with connection.execute_wrapper(lambda go, sql, *rest: run.append(sql) or go(sql, *rest)):
            texts = [visitor.get(path).text for path in ("/", coffee.path, product.path)]
        return sum("catalog_" in sql for sql in run), "90.00" in texts[2]

    before, _ = queries()
    build.sale(2500, categories=[coffee])

    assert before > 0
    assert queries() == (before, True)


@pytest.mark.parametrize(
    ("fields", "at_fault"),
    [
        ({"name": " "}, "name"),
        ({"rate": 0}, "rate"),
        ({"rate": 10000}, "rate"),
        ({"starts": timezone.now() + timedelta(days=1), "ends": timezone.now()}, "ends"),
    ],
)
def test_a_senseless_sale_is_refused(fields, at_fault):
    with pytest.raises(BadInput) as refusal:
        save_sale(Sale(**{"name": "العيد", "rate": 1000} | fields), [])

    assert (refusal.value.field, Sale.objects.count()) == (at_fault, 0)


def test_a_deleted_sale_is_not_brought_back_by_saving_it():
    sale = build.sale(1000)
    delete_sale(sale.pk)

    with pytest.raises(Conflict):
        save_sale(sale, [])

    assert not Sale.objects.exists()


def test_a_job_reprices_a_large_sale_as_it_is_added_moved_out_of_and_deleted(monkeypatch):
    monkeypatch.setattr("dallah.shop.catalog.jobs.MOST_IN_A_REQUEST", 2)
    coffee = build.category()
    beans = build.category("بن", parent=coffee)
    for home in (coffee, beans, beans, beans, beans):
        build.product(price=10000, categories=[home])

    def after_the_job(before):
        assert (prices(), is_spreading_sales()) == (before, True)
        build.run_jobs()
        assert not is_spreading_sales()
        return prices()

    sale = build.sale(1000, categories=[coffee])
    assert after_the_job([10000] * 5) == [9000] * 5
    beans.parent = None
    save_category(beans)
    assert after_the_job([9000] * 5) == [9000, *[10000] * 4]
    save_sale(sale, [beans.pk])
    assert after_the_job([9000, *[10000] * 4]) == [10000, *[9000] * 4]
    delete_sale(sale.pk)
    assert after_the_job([10000, *[9000] * 4]) == [10000] * 5


def test_a_small_sale_looks_only_at_the_products_that_it_covers_or_covered():
    coffee, tools = build.category(), build.category("أدوات")
    first, second, _other = (
        build.product(price=10000, categories=c) for c in ([coffee], [tools], [])
    )
    sale = build.sale(1000, categories=[coffee])
    Job.objects.all().delete()

    save_sale(sale, [tools.pk])

    assert (prices(), is_spreading_sales()) == ([10000, 9000, 10000], False)
    assert Job.objects.get(task__endswith="spreading_sales").args == [[first.pk, second.pk]]


def test_a_category_that_stays_in_place_or_is_deleted_empty_has_no_product_looked_at():
    coffee, empty = build.category(), build.category("أدوات")
    build.product(categories=[coffee])
    Job.objects.all().delete()

    coffee.description = "محمصة كل أسبوع"
    save_category(coffee)
    delete_category(empty.pk)

    assert not Job.objects.filter(task__endswith="finish_spreading_sales").exists()
