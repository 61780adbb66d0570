import pytest
from django.utils import translation

from dallah.infra.spreadsheet import csv_bytes
from dallah.shop.cash.planning import Plan
from dallah.shop.cash.reading import Report, read_sheet
from dallah.shop.cash.settling import preview, settle
from dallah.shop.cash.sheet_out import courier_rows, objection_to_sending, ready_orders
from dallah.shop.checkout.terms import Choices
from dallah.shop.fulfilment.progress import (
    NOTHING_TO_SEND,
    confirm_order,
    deliver_order,
    ship_order,
)
from dallah.shop.fulfilment.undo import cancel_order, refund_order, return_order
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.orders.models import Order, OrderEvent, Status
from dallah.shop.payments.mark_paid import mark_paid
from tests.support import build
from tests.support.gateways.paying import paid_order
from tests.support.together import together


@pytest.fixture
def order(shop):
    """Number 1001, for 265.00."""
    build.product(sku="BN", price=12000, stock=20)
    return build.order(("BN", 2))


def reports(*rows):
    text = "\n".join(("Order,Tracking,Outcome,Collected", *rows))
    return read_sheet(text.encode(), "SAR").reports


def upload(*rows, role="manager"):
    """Also checks that the preview changes nothing, and says what then happens."""
    events = OrderEvent.objects.count()
    foreseen = preview(reports(*rows), role)
    assert OrderEvent.objects.count() == events
    results = settle(reports(*rows), role=role, actor="staff@example.com")
    assert results == foreseen
    return [result.report.fault or result.plan for result in results]


def state():
    return list(Order.objects.order_by("number").values_list("status", "paid", "credited"))


def test_a_sheet_ships_delivers_refuses_and_records_cash_once(order):
    for _each in range(4):
        build.order(("BN", 2))
    rows = ("1001,A,,", "1002,B,delivered,265", "1003,C,refused,0", "1004,,,250", "1005,,,300")

    first = upload(*rows)
    events = OrderEvent.objects.count()
    second = upload(*rows)

    assert first == [
        Plan(ship=True),
        Plan(ship=True, deliver=True, cash=26500),
        Plan(ship=True, refuse=True),
        Plan(deliver=True, cash=25000, short=1500),
        Plan(deliver=True, cash=26500, excess=3500, note_excess=True),
    ]
    assert second == [Plan(), Plan(), Plan(), Plan(short=1500), Plan(excess=3500)]
    assert state() == [
        ("shipped", 0, 0),
        ("delivered", 26500, 0),
        ("refused", 0, 26500),
        ("delivered", 25000, 0),
        ("delivered", 26500, 0),
    ]
    assert (OrderEvent.objects.count(), build.stock_of("BN")) == (events, 12)


@pytest.mark.parametrize(
    ("amounts", "paid"),
    [
        (["100", "100"], 10000),
        (["132.50", "132.50"], 13250),
        (["250", "15", "250", "15"], 26500),
        (["100", "150", "100", "150"], 15000),
        (["100", "265"], 26500),
        (["100", "40"], 10000),
    ],
)
def test_later_sheets_give_the_rest_or_a_new_total(order, amounts, paid):
    for amount in amounts:
        upload(f"1001,,,{amount}")

    assert state() == [("delivered", paid, 0)]


def test_two_people_confirming_one_short_sheet_record_it_once(order):
    rows = reports("1001,,,100")

    results = together(2, lambda _each: settle(rows, role="owner", actor="a")[0].plan.cash)

    assert sorted(results) == [0, 10000]
    assert state() == [("delivered", 10000, 0)]


def test_rows_that_do_not_fit_are_refused_and_change_nothing(order):
    cancel_order(build.order(("BN", 1)).pk, actor="a")
    deliver_order(build.order(("BN", 1)).pk, actor="a")
    ship_order(build.order(("BN", 1)).pk, actor="a", tracking_number="T4")
    before = state()

    faults = upload(
        "1001,T4,delivered,",
        "1002,X,,",
        "1003,,refused,",
        ",T4,refused,5",
        "1004,,,5",
        "9,,,5",
        ",Z,,5",
    )

    assert faults == [
        "The tracking number T4 belongs to order 1004. Correct the row.",
        "The order is “Cancelled”, so it cannot become “Shipped”.",
        "The order is “Delivered”, so it cannot become “Refused at the door”.",
        "Cash is reported for a parcel that was not delivered. Correct the row.",
        "This order is already on row 5. Give each order one row.",
        "There is no order 9.",
        "No single order has the tracking number Z. Add the order's number.",
    ]
    assert state() == before


def test_fulfilment_delivers_but_records_no_cash_and_refuses_no_paid_order(order):
    mark_paid(build.order(("BN", 2)).pk, actor="a")

    assert upload("1001,,,265", "1002,,refused,", role="fulfilment") == [
        Plan(deliver=True, withheld=26500),
        "The order has been paid for. Ask a manager to do this.",
    ]
    assert state() == [("delivered", 0, 0), ("confirmed", 26500, 0)]


@pytest.mark.parametrize("language", ["ar", "en"])
@pytest.mark.parametrize("outcome", [Status.SHIPPED, Status.DELIVERED, Status.REFUSED])
def test_our_own_sheet_comes_back_with_our_own_words(order, language, outcome):
    with translation.override(language):
        header, row = courier_rows([order])
        content = csv_bytes([header, [*row[:-3], "0012345678901234567", str(outcome.label), 265]])

    assert read_sheet(content, "SAR").reports == [
        Report(2, 1001, "0012345678901234567", "", outcome, 26500)
    ]


@pytest.mark.parametrize(("fees", "owed"), [(False, 24000), (True, 26500)])
def test_cash_remitted_after_a_return_is_recorded_and_owed(order, fees, owed):
    deliver_order(order.pk, actor="a")
    return_order(order.pk, actor="a", fees=fees)

    assert upload("1001,,delivered,265") == [Plan(cash=26500)]

    order.refresh_from_db()
    assert (order.paid, order.owed) == (26500, owed)


@pytest.mark.parametrize("hand_over", [ship_order, deliver_order])
@pytest.mark.parametrize("amounts", [["265"], ["100", "165"]])
def test_cash_remitted_after_a_refund_is_recorded_and_owed(order, hand_over, amounts):
    hand_over(order.pk, actor="a")
    refund_order(order.pk, CreditRequest("x", amount=4000), actor="a")

    for amount in amounts:
        upload(f"1001,,delivered,{amount}")

    order.refresh_from_db()
    assert (order.paid, order.owed) == (26500, 4000)


def test_a_buyer_who_pays_by_card_and_at_the_door_is_owed_one_payment(moyasar):
    build.product(sku="BN", price=12000)
    order = build.order(("BN", 2), choices=Choices(payment="cod"))
    paid_order(moyasar, confirm_order(order.pk, actor="a"))

    assert upload("1001,A,delivered,265") == [Plan(ship=True, deliver=True, cash=26500)]
    assert upload("1001,A,delivered,265") == [Plan()]

    assert Order.objects.get().owed == 26500


def test_cash_recorded_on_the_order_s_page_is_not_recorded_again_by_a_sheet(order):
    deliver_order(order.pk, actor="a")
    mark_paid(order.pk, actor="a", amount=10000)

    assert upload("1001,,delivered,100") == [Plan(short=16500)]


def test_a_deposit_is_not_taken_for_the_courier_s_cash(order):
    mark_paid(order.pk, actor="a", amount=10000)
    deliver_order(order.pk, actor="a")

    assert upload("1001,,delivered,100") == [Plan(cash=10000, short=6500)]


def test_only_what_has_not_been_refunded_is_sent(order):
    order.lines.update(grams=250)
    mark_paid(order.pk, actor="a")
    one = CreditRequest("x", {"0": 1})

    refund_order(order.pk, one, actor="a")
    _header, row = courier_rows(ready_orders())
    refund_order(order.pk, one, actor="a")

    assert row[9:11] == [1, 250]
    assert list(ready_orders()) == []
    assert upload("1001,A,,") == [objection_to_sending(order)] == [str(NOTHING_TO_SEND)]
