import threading
from uuid import UUID

import pytest
from django.db import connection, transaction

from dallah.shop.checkout.queries import load_checkout_config, read_for_order
from dallah.shop.orders.models import OrderKey
from dallah.shop.payments.methods import payment_methods
from dallah.shop.payments.models import Option
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.store.editing import editing_store
from dallah.shop.store.models import Store, current_store
from tests.support import build
from tests.support.together import together

pytestmark = pytest.mark.usefixtures("shop")


def fields(row):
    return {name: value for name, value in vars(row).items() if name != "_state"}


def test_one_statement_reads_what_three_would(django_assert_num_queries):
    Store.objects.update(name="متجر", cod_fee=700, prices_include_tax=False)
    for position, is_on in ((2, True), (0, False), (1, True)):
        ShippingRate.objects.create(
            name="توصيل", country_code="SA", cities=["جدة"], position=position, is_active=is_on
        )
        Option.objects.create(name=f"تحويل {position}", enabled=is_on)

    with django_assert_num_queries(1):
        store, rates, methods = load_checkout_config()

    active = ShippingRate.objects.filter(is_active=True).order_by("position", "pk")
    assert fields(store) == fields(Store.objects.defer(*store.get_deferred_fields()).get())
    assert (store.cod_fee, store.name) == (700, "متجر")
    assert [fields(rate) for rate in rates] == [fields(rate) for rate in active]
    assert [method.name for method in methods] == ["الدفع عند الاستلام", "تحويل 2", "تحويل 1"]
    assert [m.code for m in methods] == [m.code for m in payment_methods(current_store())]


def test_a_shop_with_no_settings_has_the_defaults(new_shop):
    ShippingRate.objects.all().delete()

    store, rates, methods = load_checkout_config()

    assert (store.currency, rates, [method.code for method in methods]) == ("SAR", [], ["cod"])


def test_an_order_waits_for_settings_that_are_being_saved():
    editing, read = threading.Event(), threading.Event()
    sku = build.product().variants.get().sku

    def edit():
        with editing_store() as store:
            store.cod_fee = 900
            editing.set()
            read.wait(0.3)

    def order():
        editing.wait()
        fee = build.order((sku, 1)).cod_fee
        read.set()
        return fee

    assert together(2, lambda n: (edit, order)[n]()) == [None, 900]


@pytest.mark.parametrize("cart", ["", "a token"])
def test_the_key_is_found_by_its_index_in_the_statement_that_reads_the_settings(cart):
    sent = []

    def note(execute, sql, parameters, *rest):
        sent.append((sql, parameters))
        return execute(sql, parameters, *rest)

    OrderKey.objects.bulk_create(
        OrderKey(idempotency_key=f"digest {n}", order_id=UUID(int=n)) for n in range(2000)
    )
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE orders_orderkey")
        assert read_for_order("another digest").used_key is None
        with connection.execute_wrapper(note):
            used = read_for_order("digest 7", cart).used_key
        sql, parameters = sent[-1]
        cursor.execute(f"{connection.ops.explain_prefix} {sql}", parameters)
        steps = [row[-1] for row in cursor.fetchall() if " used" in row[-1]]

    assert used.order_id == UUID(int=7)
    assert "USING INDEX" in steps[0].upper() or "Index Scan" in steps[0]
