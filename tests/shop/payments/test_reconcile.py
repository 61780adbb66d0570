"""Refunds, voids and disputes that are made at the gateway."""

import pytest

from dallah.shop.cash.sheet_export import ready_orders
from dallah.shop.checkout.choices import Choices
from dallah.shop.checkout.edit_order import Changes, edit_order
from dallah.shop.fulfilment.progress import deliver_order, release_order, ship_order
from dallah.shop.fulfilment.undo import cancel_order, refund_order
from dallah.shop.integrity import find_problems
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.orders.status import OnHold
from dallah.shop.payments.checking import poll_payments
from dallah.shop.payments.pay_back import CannotRefund
from dallah.shop.reports.audit import wrong_sums
from dallah.shop.reports.summing import update_sums
from dallah.shop.store.models import current_store
from tests.support import build
from tests.support.gateways.paying import (
    after_jobs,
    at_the_gateway,
    deliver,
    except_for,
    later,
    paid_order,
    told,
)


@pytest.fixture(autouse=True)
def _audited(shop):
    build.staff()
    yield
    assert list(find_problems()) == []


@pytest.fixture
def hear(visitor):
    """Deliver a webhook twice, and let the poll find the same news again."""

    def hear(gateway, webhook, order):
        for _each in range(2):
            assert deliver(visitor, gateway, webhook).status_code == 200
            build.run_jobs()
        with later(hours=1):
            poll_payments.call()
            return after_jobs(order)

    return hear


def charge(gateway):
    return gateway.page.charges[0]


def test_a_full_refund_cancels_an_order_that_has_not_left(gateway, hear, sent_mail):
    order = paid_order(gateway)

    hear(gateway, gateway.refund_in_dashboard(charge(gateway), 14500), order)

    assert (order.status, order.refunded, order.due, order.owed) == ("cancelled", 14500, 0, 0)
    assert ([each.total for each in order.invoices.all()], build.stock_of("BN")) == (
        [14500] * 2,
        10,
    )
    assert len(told(sent_mail, "owner")) == 2


def test_a_void_is_a_full_refund(moyasar, hear):
    order = paid_order(moyasar)

    assert hear(moyasar, moyasar.void_in_dashboard(charge(moyasar)), order).status == "cancelled"


def test_the_poll_finds_a_refund_that_no_webhook_announced(gateway):
    order = paid_order(gateway)
    gateway.refund_in_dashboard(charge(gateway), 14500)

    with later(minutes=31):
        poll_payments.call()
        assert after_jobs(order).status == "cancelled"


def test_a_payment_refunded_before_the_shop_heard_of_it_pays_nothing(gateway, hear):
    order = at_the_gateway(gateway)
    gateway.pay()

    hear(gateway, gateway.refund_in_dashboard(charge(gateway), 14500), order)

    assert (order.status, order.paid, order.invoiced_at) == ("awaiting_payment", 0, None)


def test_a_part_refund_holds_the_order_until_staff_lower_its_price(gateway, hear, visitor):
    order = hear(*refunded(gateway, paid_order(gateway), 4000))

    assert (order.hold, order.refunded, list(ready_orders())) == ("refunded", 4000, [])
    assert 'name="method"' not in visitor.get(order.path).text
    with pytest.raises(OnHold):
        ship_order(order.pk, actor="a")
    release_order(order.pk, actor="a", lower_price=True)
    assert (ship_order(order.pk, actor="a").due, charge(gateway).refunded) == (0, 4000)


def test_taking_off_the_item_that_was_refunded_there_sends_no_money_again(gateway, hear):
    build.product(sku="BN")
    order = paid_order(gateway, build.order(("BN", 2), choices=Choices(payment=gateway.code)))
    hear(*refunded(gateway, order, 12000))

    after_jobs(order := refund_order(order.pk, CreditRequest("x", {"0": 1}), actor="a"))

    assert (order.due, order.owed, charge(gateway).refunded) == (0, 0, 12000)


def test_a_refund_after_shipping_gets_its_credit_note(gateway, hear):
    order = hear(*refunded(gateway, ship_order(paid_order(gateway).pk, actor="a"), 4000))

    assert (order.status, order.due, order.invoices.last().total) == ("shipped", 0, 4000)


def test_a_refund_of_what_was_owed_only_settles_it(gateway, hear):
    order = hear(*refunded(gateway, cancel_order(paid_order(gateway).pk, actor="a"), 14500))

    assert (order.owed, order.invoices.count()) == (0, 2)


def test_a_refund_that_staff_also_recorded_by_hand_counts_once(gateway, hear):
    order = paid_order(gateway)
    refund_order(order.pk, CreditRequest("x", amount=4000), actor="a", by_hand=True)
    update_sums()

    hear(*refunded(gateway, order, 4000))

    assert (order.refunded, order.hold, order.refunds.get().method) == (4000, "", gateway.code)
    assert wrong_sums(current_store().time_zone) == []


@except_for("tabby", "tamara")  # such an approval is cancelled
def test_a_card_that_replaced_refunded_cash_cannot_give_back_more_than_was_paid(gateway, hear):
    order = at_the_gateway(gateway)
    edit_order(order.pk, buyer=build.buyer(), actor="a", changes=Changes(payment="cod"))
    deliver_order(order.pk, actor="a")
    refund_order(order.pk, CreditRequest("x", amount=4000), actor="a")
    gateway.pay()  # so the courier collected nothing
    hear(gateway, gateway.webhook(gateway.page), order)

    hear(*refunded(gateway, order, order.total))

    assert (order.paid, order.with_courier, order.refunded) == (order.total, 0, order.total)
    assert order.events.filter(text__contains=charge(gateway).id).count() == 1


def test_the_shops_own_refund_is_not_read_as_a_second_one(gateway, hear):
    order = after_jobs(
        refund_order(paid_order(gateway).pk, CreditRequest("x", amount=4000), actor="a")
    )

    assert hear(gateway, gateway.webhook(gateway.page), order).refunded == 4000


def test_a_refund_that_the_bank_rejects_later_is_owed_again(stripe, hear):
    order = after_jobs(
        refund_order(paid_order(stripe).pk, CreditRequest("x", amount=4000), actor="a")
    )

    assert hear(stripe, stripe.fail_refund(stripe.refunds[0]), order).owed == 4000


@pytest.mark.parametrize(("end", "after"), [("won", ("", 0)), ("lost", ("disputed", 14500))])
def test_a_dispute_holds_the_order_and_a_lost_one_takes_its_money(stripe, hear, end, after):
    order = paid_order(stripe)

    assert hear(stripe, stripe.dispute(charge(stripe)), order).hold == "disputed"
    with pytest.raises(CannotRefund, match="disputed"):
        refund_order(order.pk, CreditRequest("x", amount=100), actor="a")
    hear(stripe, stripe.dispute(charge(stripe), end), order)
    assert (order.hold, order.refunded) == after
    assert cancel_order(order.pk, actor="a").owed == 14500 - after[1]


def refunded(gateway, order, amount):
    return gateway, gateway.refund_in_dashboard(charge(gateway), amount), order
