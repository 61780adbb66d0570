"""The tax point: an order is invoiced when it is paid for or shipped, whichever is first."""

from datetime import datetime

from dallah.shop.orders.events import record
from dallah.shop.orders.models import Credit, Order, OrderEvent


def issue_invoice(order: Order, actor: str, at: datetime) -> None:
    """For a locked order, as the last lock of its transaction. Only the first call counts."""
    if order.invoiced_at is None:
        order.invoiced_at = at
        record(order, OrderEvent.INVOICED, actor, at=at, amount=order.total)


def issue_credit_note(order: Order, credit: Credit, actor: str) -> None:
    """Likewise, for a saved credit against an order that had been invoiced."""
    at, amount = credit.created_at, credit.total
    record(order, OrderEvent.CREDITED, actor, at=at, amount=amount, text=credit.reason)
