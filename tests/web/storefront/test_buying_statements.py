"""The SQL statements of a guest's purchase, pinned, with BEGIN and COMMIT."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dallah.shop.orders.models import Order
from dallah.shop.payments.models import Option
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.store.editing import editing_store
from dallah.shop.store.models import Store
from tests.support import build, shopping

# To submit, PostgreSQL takes its locks in one statement, and combines seven writes into another.
STEPS = {"add": 2, "checkout": 1, "submit": 13, "order": 1}
ON_POSTGRESQL = STEPS | {"submit": 8}


@pytest.fixture
def steps():
    return ON_POSTGRESQL if connection.vendor == "postgresql" else STEPS


def purchase(visitor, product):
    counts = {}

    def counted(step, send):
        with CaptureQueriesContext(connection) as statements:
            response = send()
        counts[step] = len(statements)
        return response

    counted("add", lambda: shopping.add(visitor, product.pk))
    form = shopping.filled(counted("checkout", lambda: visitor.get("/checkout")))
    placed = counted("submit", lambda: visitor.post("/checkout", data=form))
    assert counted("order", lambda: visitor.get(placed.headers["Location"])).status_code == 200
    return counts


@pytest.fixture
def product(configure, new_visitor):
    """In a shop with choices, and a process that has shown a page before."""
    configure(rate_limits="off")
    for number in range(3):
        ShippingRate.objects.create(name=f"توصيل {number}", country_code="SA")
        Option.objects.create(name=f"تحويل {number}")
    made = build.product(pictures=[build.picture()], categories=[build.category()])
    new_visitor().get("/products")
    return made


def test_a_guest_buys_in_few_statements(product, visitor, steps):
    assert purchase(visitor, product) == steps
    assert Order.objects.get().lines.get().variant_id == product.variants.get().pk


def test_the_caps_on_phone_and_address_add_only_postgresqls_lock(
    product, visitor, configure, steps
):
    configure(rate_limits="on")

    more = 1 if connection.vendor == "postgresql" else 0
    assert purchase(visitor, product) == steps | {"submit": steps["submit"] + more}


def test_a_further_line_costs_only_the_taking_of_its_stock(product, visitor, steps):
    for _ in range(4):
        shopping.add(visitor, build.product().pk)

    assert purchase(visitor, product) == steps | {"add": 3, "submit": steps["submit"] + 4}


def test_the_page_shows_a_new_fee_at_once_and_an_order_never_uses_a_cached_one(product, visitor):
    shopping.add(visitor, product.pk)
    with editing_store() as store:
        store.cod_fee = 1300
    page = visitor.get("/en/checkout")
    assert "13.00" in page.text

    Store.objects.update(cod_fee=1700)  # as if its purge had not arrived
    refused = visitor.post("/en/checkout", data=shopping.filled(page))

    assert (refused.status_code, Order.objects.count()) == (409, 0)
    visitor.post("/en/checkout", data=shopping.filled(refused))
    assert Order.objects.get().cod_fee == 1700


def test_the_checkout_sends_the_count_only_to_a_browser_that_has_another(product, visitor):
    shopping.add(visitor, product.pk, quantity=2)
    assert "set-cookie" not in visitor.get("/checkout").headers

    stale = {"Cookie": f"cart={visitor.cookies['cart']}; cart_count=5"}
    assert visitor.get("/checkout", headers=stale).cookies["cart_count"] == "2"
