"""The list of orders, with its bulk actions and its export."""

import csv
import io
from datetime import UTC, datetime
from functools import partial

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dallah.shop.fulfilment.progress import ship_order
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.orders.models import Order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.web.backoffice.orders import export
from tests.support import build
from tests.support.html import Page
from tests.web.backoffice.browsing import Form, press


@pytest.fixture
def order(shop):
    build.product(sku="BN", price=12000, stock=20)
    return build.order(("BN", 2), buyer=build.buyer(name="=أحمد <b>", phone="0559876543"))


def bulk(client, action, *orders, **more):
    ids = [str(each.pk) for each in orders]
    return press(client, "/admin/orders/bulk/", action=action, order=ids, **more)


def statuses():
    return list(Order.objects.order_by("number").values_list("status", flat=True))


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_an_order_is_found_as_the_merchant_types_and_by_tab(owner, order):
    other = build.order(("BN", 1))
    ship_order(order.pk, actor="a", tracking_number="SM-77")
    cancel_order(mark_paid(other.pk, actor="a").pk, actor="a")

    def found(**query):
        text = owner.get("/admin/orders/", params=query).text
        return [each for each in (order, other) if str(each.pk) in text]

    for typed in ("احمد", "٠٥٥ ٩٨٧ ٦٥٤٣", "+966559876543", "#1001", "sm-77"):
        assert found(q=typed) == [order]
    tabs = [found(tab=tab) for tab in ("", "shipped", "cash", "owed", "call")]
    assert tabs == [[order, other], [order], [order], [other], []]
    assert "Money to refund: SAR 145.00" in Page(owner.get("/admin/orders/?tab=owed")).text


def test_query_counts_do_not_grow_with_the_orders(owner, order):
    orders = [order, *(build.order(("BN", 1)) for _each in range(3))]
    mark_paid(order.pk, actor="a")

    def queries(request):
        with CaptureQueriesContext(connection) as captured:
            assert request().status_code == 200
        return len(captured)

    counts = [
        queries(lambda: owner.get("/admin/orders/")),
        queries(lambda: owner.get(f"/admin/orders/order/{order.pk}/change/")),
        queries(lambda: owner.get("/admin/orders/export/")),
        queries(lambda: bulk(owner, "slips", *orders)),
        queries(lambda: bulk(owner, "sheet", *orders, sure="yes")),
    ]
    # Recording a POST as a submission takes 7 or 8. PostgreSQL also takes the sheets' lock.
    assert counts == [6, 13, 7, 13, 23 + (connection.vendor == "postgresql")]


def test_a_bulk_action_does_what_it_can_and_names_the_rest(owner, order):
    cancelled = cancel_order(build.order(("BN", 1)).pk, actor="a")

    bulk(owner, "ship", order, cancelled, build.order(("BN", 1)), sure="yes")

    text = Page(owner.get("/admin/orders/")).text
    assert "Shipped: 1001, 1003." in text
    assert "Order 1002: The order is “Cancelled”, so it cannot become “Shipped”." in text
    assert statuses() == ["shipped", "cancelled", "shipped"]


def test_bulk_cancelling_asks_first_and_fulfilment_cannot_touch_money(signed_in, order):
    client, paid = signed_in("fulfilment"), mark_paid(build.order(("BN", 1)).pk, actor="a")

    assert bulk(client, "pay", order, sure="yes").status_code == 403
    asked = Form(client, bulk(client, "cancel", order), "sure")
    assert statuses() == ["pending", "confirmed"]
    asked.submit({"order": [str(order.pk), str(paid.pk)]})

    assert statuses() == ["cancelled", "confirmed"]
    assert "Order 1002: The order has been paid for." in client.get("/admin/orders/").text
    assert client.get("/admin/orders/export/").status_code == 403


def test_odd_bulk_input_is_explained(owner, order):
    press(owner, "/admin/orders/bulk/", action="ship", order="\0")

    assert "Tick from 1 to 100 orders" in owner.get("/admin/orders/").text


def test_slips_and_the_sheet_ask_only_for_the_cash_that_is_due(owner, order):
    mark_paid(order.pk, actor="a", amount=6500)
    paid = mark_paid(build.order(("BN", 1)).pk, actor="a")
    cancelled = cancel_order(build.order(("BN", 1)).pk, actor="a")

    slips = Page(bulk(owner, "slips", order, paid, cancelled))
    rows = table(bulk(owner, "sheet", order, paid, sure="yes"))

    assert len(slips.all("article")) == 3
    for shown in ("Cash due SAR 200.00", "No cash to collect", "so it is not to be sent"):
        assert slips.text.count(shown) == 1
    assert [row["Cash due"] for row in rows] == ["200.00", "0.00"]
    assert bulk(owner, "sheet", order, cancelled).status_code == 302


def test_the_export_follows_the_shop_s_days_across_batches(owner, order, monkeypatch):
    monkeypatch.setattr(export, "BATCH", 1)
    for hour, units in ((21, 2), (20, 1), (22, 1)):
        with monkeypatch.context() as clock:
            clock.setattr(timezone, "now", partial(datetime, 2030, 1, 1, hour, tzinfo=UTC))
            build.order(("BN", units), buyer=build.buyer(name="=أحمد <b>", phone=f"05500000{hour}"))

    rows = table(owner.get("/admin/orders/export/?first=2030-01-02&last=2030-01-02&tab=pending"))

    assert [(row["Order number"], row["Date"], row["Total"]) for row in rows] == [
        ("1002", "2030-01-02 00:00", "265.00"),
        ("1004", "2030-01-02 01:00", "145.00"),
    ]
    assert (rows[0]["Name"], rows[0]["Status"]) == ("\u200e=أحمد <b>", "Awaiting confirmation")
    for odd in ("first=x", "last=9999-12-31", "first=2030-01-02&last=2030-01-01"):
        assert owner.get(f"/admin/orders/export/?{odd}").status_code == 302


def test_an_orders_row_shows_its_city_and_its_way_to_pay(owner, order):
    assert "Riyadh · Cash on delivery" in Page(owner.get("/admin/orders/")).text
