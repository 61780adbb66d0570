from datetime import UTC, datetime

import pytest

from dallah.shop.orders.models import Order
from tests.support import build
from tests.web.backoffice.browsing import press


@pytest.fixture
def order(shop):
    build.product(sku="BN", price=12000, stock=10)
    return build.order(("BN", 2), buyer=build.buyer(name="أحمد <b>", phone="0559876543"))


def test_an_order_is_found_as_the_merchant_types(owner, order):
    other = build.order(("BN", 1))

    def found(**query):
        text = owner.get("/admin/orders/", params=query).text
        return [each for each in (order, other) if str(each.pk) in text]

    for typed in ("احمد", "٠٥٥ ٩٨٧ ٦٥٤٣", "+966559876543", f"#{order.number}"):
        assert found(q=typed) == [order]
    assert (found(tab="pending"), found(tab="shipped")) == ([order, other], [])


def test_the_page_shows_buyer_total_and_local_time(owner, order):
    order.events.update(created_at=datetime(2030, 1, 1, 22, 5, tzinfo=UTC))

    text = owner.get(f"/admin/orders/order/{order.pk}/change/").text

    for shown in ("أحمد &lt;b&gt;", "+966 55 987 6543", "265.00", "2 Jan 2030, 1:05"):
        assert shown in text


def test_a_paid_order_is_not_cancelled(owner, order):
    base = f"/admin/orders/order/{order.pk}/"

    press(owner, f"{base}paid/")
    press(owner, f"{base}move/", to="cancelled")
    press(owner, f"{base}move/", to="\0")

    assert "cannot be cancelled" in owner.get(f"{base}change/").text
    assert Order.objects.values_list("status", "paid").get() == ("confirmed", 26500)


def test_fulfilment_moves_orders_but_records_no_payment(signed_in, order):
    client, base = signed_in("fulfilment"), f"/admin/orders/order/{order.pk}/"

    assert press(client, f"{base}paid/").status_code == 403
    press(client, f"{base}move/", to="cancelled")

    assert (Order.objects.get().status, build.stock_of("BN")) == ("cancelled", 10)
