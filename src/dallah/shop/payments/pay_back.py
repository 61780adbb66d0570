"""Giving back money that an order holds beyond what it is worth."""

from datetime import datetime

from dallah.infra.uuid7 import uuid7
from dallah.shop.orders.events import record
from dallah.shop.orders.models import Order, OrderEvent
from dallah.shop.payments.models import Refund


def pay_back(order: Order, actor: str, at: datetime, *, by_hand: bool = False) -> None:
    """Refund what a locked order owes, from its newest payments first."""
    refunds = list(order.refunds.exclude(state=Refund.State.FAILED))
    for payment in order.payments.order_by("-id"):
        left = payment.amount - sum(r.amount for r in refunds if r.payment_id == payment.id)
        if amount := min(left, order.owed):
            order.refunds.create(
                id=uuid7(at),
                payment_id=payment.id,
                amount=amount,
                state=Refund.State.DONE,
                actor=actor,
                created_at=at,
            )
            order.refunded += amount
            record(order, OrderEvent.REFUNDED, actor, at=at, amount=amount)
