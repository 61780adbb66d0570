"""Money that has arrived for an order, by whatever way."""

from datetime import datetime

from dallah.infra.uuid7 import uuid7
from dallah.shop.invoices.issue import issue_invoice
from dallah.shop.orders.events import record
from dallah.shop.orders.jobs import mail_merchant
from dallah.shop.orders.models import CLOSED, UNCONFIRMED, Order, OrderEvent, Status
from dallah.shop.orders.status import step
from dallah.shop.payments.models import Payment


def receive_payment(
    order: Order, amount: int, *, method: str, actor: str, at: datetime, reference: str = ""
) -> Payment:
    """Record it on a locked order, which it invoices and, once paid in full, confirms.

    Money is recorded even if the order no longer needs it; the merchant is then told.
    """
    payment = Payment.objects.create(
        id=uuid7(at),
        order=order,
        method=method,
        amount=amount,
        reference=reference,
        actor=actor,
        created_at=at,
    )
    order.paid += amount
    # One mail for payment and confirmation together, and none for cash that a courier hands in.
    is_news = order.status in (*UNCONFIRMED, Status.CONFIRMED)
    record(order, OrderEvent.PAID, actor, at=at, amount=amount, mail=is_news)
    if order.status in UNCONFIRMED and order.is_paid:
        step(order, Status.CONFIRMED, actor, at=at, mail=False)
    if order.owed:
        mail_merchant.enqueue(str(order.id), "overpaid", order.version)
    if order.status not in CLOSED:
        issue_invoice(order, actor, at)
    return payment
