import pytest

from dallah.shop.audit import find_problems
from dallah.shop.orders.models import Status
from dallah.shop.orders.status import WrongStatus, move_order
from dallah.shop.payments.mark_paid import mark_paid
from tests.support import build
from tests.support.together import together


@pytest.fixture
def order(shop):
    build.product(sku="A", stock=10)
    return build.order(("A", 4))


def test_an_order_goes_one_step_at_a_time(order):
    with pytest.raises(WrongStatus):
        move_order(order.id, Status.DELIVERED, actor="a")
    for status in (Status.CONFIRMED, Status.SHIPPED, Status.DELIVERED):
        move_order(order.id, status, actor="a")

    kinds = [event.kind for event in order.events.all()]
    assert kinds == ["pending", "confirmed", "shipped", "delivered"]


def test_cancelling_from_many_tabs_restocks_once(order):
    together(4, lambda _: move_order(order.id, Status.CANCELLED, actor="a"))

    assert build.stock_of("A") == 10
    assert list(find_problems()) == []
    with pytest.raises(WrongStatus):
        mark_paid(order.id, actor="a")


def test_marking_paid_from_many_tabs_records_one_payment_and_bars_cancelling(order):
    together(4, lambda _: mark_paid(order.id, actor="a"))

    assert [payment.amount for payment in order.payments.all()] == [50500]
    with pytest.raises(WrongStatus, match="paid for"):
        move_order(order.id, Status.CANCELLED, actor="a")
