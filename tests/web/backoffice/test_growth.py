"""No list reads much more of the database in a shop ten times the size.

Work is counted, not timed: steps of SQLite's virtual machine, or rows that PostgreSQL read.
"""

from unittest import mock
from uuid import uuid4

from django.db import connection, transaction

from benchmarks.everything.cases import pages
from benchmarks.everything.generate.orders import write_orders
from benchmarks.everything.generate.products import vary
from benchmarks.peers import catalog
from benchmarks.peers.dallah_fill import fill
from dallah.shop.catalog.editing import save_products
from dallah.shop.catalog.edits import ProductEdit, VariantEdit
from dallah.shop.catalog.models import Product, StockMove, Variant
from dallah.shop.reports.summing import update_sums
from dallah.shop.webhooks.models import Delivery, Endpoint
from dallah.web.backoffice import listing
from dallah.web.backoffice.lookup import newest
from tests.support import build

# These grow with their matches until a page is full, which takes a larger shop than a test's.
FILLING = ("page 200", "common", "a name", "a full name", "two words", "stock history", "sale's")
INDEXED = ("a phone", "a rare name", "a tracking number", "an email", "a SKU", "nothing found")
NOISE = {"sqlite": 6000, "postgresql": 400}  # such as the rows that wait for the index
ROWS_READ = """SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class
    WHERE relnamespace = 'public'::regnamespace"""


def work_of(client, path):
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(ROWS_READ)
            (before,) = cursor.fetchone()
            assert client.get(path).status_code == 200, path
            cursor.execute(ROWS_READ)
            return cursor.fetchone()[0] - before
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(10), 10)
    try:
        assert client.get(path).status_code == 200, path
    finally:
        connection.connection.set_progress_handler(None, 0)
    return sum(steps)


def work_in_shop(client, products, years):
    with transaction.atomic():
        fill(catalog.generate(products), vary)
        write_orders(600 * years, 365 * years)
        update_sums()
        if connection.vendor == "postgresql":  # or it rightly reads such small tables whole
            with connection.cursor() as cursor:
                cursor.execute("ANALYZE; SET LOCAL enable_seqscan = off")
        work = {
            (page.path, page.name): work_of(client, page.path)
            for page in pages.back_office()
            if not any(word in page.name for word in (*FILLING, "customer's"))
        }
        transaction.set_rollback(True)
    return work


def test_no_list_does_twice_the_work_in_a_shop_ten_times_the_size(owner, monkeypatch):
    monkeypatch.setattr(listing, "COUNTED_AHEAD", 10)
    monkeypatch.setattr("dallah.web.backoffice.categories.views.MOST_COUNTED", 3)
    monkeypatch.setattr(newest, "GLANCE", 50)

    small, large = work_in_shop(owner, 120, 1), work_in_shop(owner, 1200, 10)

    if connection.vendor == "postgresql":  # whose other plans, on tables this small, vary
        large = {name: work for name, work in large.items() if name[1].endswith(INDEXED)}
    allowed = {name: 2 * work + NOISE[connection.vendor] for name, work in small.items()}
    assert {name: (small[name], work) for name, work in large.items() if work > allowed[name]} == {}
    assert min(work for (_, name), work in large.items() if name == "a phone") > 0


def test_pages_about_a_few_records_do_not_read_all_the_others(owner):
    endpoint = Endpoint.objects.create(url="https://erp.example.com/hook")
    build.edit_product(build.product(taxable=False), variant={"compare_at": 20000})
    paths = ("/offers", "/admin/tax/", "/admin/webhooks/", f"/admin/webhooks/{endpoint.pk}/log/")

    def work_with(count):
        edits = [
            ProductEdit(Product(name="بن"), [VariantEdit(Variant(price=1))]) for _ in range(count)
        ]
        save_products(edits, actor="test")
        Delivery.objects.bulk_create(Delivery(id=uuid4(), endpoint=endpoint) for _ in range(count))
        with transaction.atomic():
            if connection.vendor == "postgresql":
                connection.cursor().execute("ANALYZE; SET LOCAL enable_seqscan = off")
            return {path: work_of(owner, path) for path in paths}

    with mock.patch.object(listing, "COUNTED_AHEAD", 10):
        small, large = work_with(50), work_with(1000)

    allowed = {path: work + NOISE[connection.vendor] // 3 for path, work in small.items()}
    assert {path: work for path, work in large.items() if not 0 < work <= allowed[path]} == {}


def test_opening_a_product_does_not_read_its_sales_in_the_ledger(owner):
    product = build.product()
    item, path = product.variants.get().stock, f"/admin/products/{product.pk}/"

    def work_with(count):
        StockMove.objects.bulk_create(
            StockMove(item=item, delta=0, reason="order") for _ in range(count)
        )
        with transaction.atomic():
            if connection.vendor == "postgresql":
                connection.cursor().execute("ANALYZE; SET LOCAL enable_seqscan = off")
            return work_of(owner, path)

    small, large = work_with(1), work_with(1000)

    assert 0 < large <= small + NOISE[connection.vendor] // 3
