"""Giving back money that an order holds beyond what it is worth."""

from datetime import datetime

from django.utils.translation import gettext as _

from dallah.infra.uuid7 import uuid7
from dallah.shop.orders.events import record
from dallah.shop.orders.models import Order, OrderEvent
from dallah.shop.payments.gateways import GATEWAYS
from dallah.shop.payments.models import Refund
from dallah.shop.payments.options import gateway_of, gateway_option
from dallah.shop.payments.refunding import send_refund
from dallah.shop.refusal import Conflict


class CannotRefund(Conflict):
    code = "cannot_refund"


def pay_back(order: Order, actor: str, at: datetime, *, by_hand: bool = False) -> None:
    """Refund what a locked order owes, from its newest payments first.

    What came through a gateway is pending until a job has sent it, unless staff have returned
    it `by_hand`. It counts as refunded from now, so that it cannot be asked for twice.
    """
    refunds = list(order.refunds.exclude(state=Refund.State.FAILED))
    for payment in order.payments.order_by("-id"):
        left = payment.amount - sum(r.amount for r in refunds if r.payment_id == payment.id)
        if not (amount := min(left, order.owed)):
            continue
        by_gateway = payment.method in GATEWAYS and not by_hand
        if by_gateway:
            _check(payment.method, amount, order.currency)
        refund = order.refunds.create(
            id=uuid7(at),
            payment_id=payment.id,
            amount=amount,
            state=Refund.State.PENDING if by_gateway else Refund.State.DONE,
            actor=actor,
            created_at=at,
        )
        order.refunded += amount
        if by_gateway:
            order.save(update_fields=["refunded"])
            send_refund.enqueue(str(order.id), str(refund.id))
        else:
            record(order, OrderEvent.REFUNDED, actor, at=at, amount=amount)


def _check(code: str, amount: int, currency: str) -> None:
    gateway = gateway_of(gateway_option(code))
    if not gateway.secret_key:
        raise CannotRefund(
            _(
                "The shop has no key for %(gateway)s. Enter it in the payment settings, "
                "or return the money yourself and record that."
            )
            % {"gateway": gateway.label}
        )
    if objection := gateway.refund_objection(amount, currency):
        raise CannotRefund(objection, field="amount")
