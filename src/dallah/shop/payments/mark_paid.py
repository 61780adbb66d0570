"""Recording cash or a transfer that staff have received."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.uuid7 import uuid7
from dallah.shop.orders.models import Order, OrderEvent, Status
from dallah.shop.orders.status import WrongStatus, add_event, lock_order, move_order
from dallah.shop.payments.models import Payment


def mark_paid(order_id: UUID, *, actor: str, at: datetime | None = None) -> Order:
    """Record what is still due, which also confirms the order. Asking twice records it once."""
    at = at or timezone.now()
    with transaction.atomic():
        order = lock_order(order_id)
        if order.status == Status.CANCELLED:
            raise WrongStatus(_("The order is cancelled, so it cannot be marked as paid."))
        if order.is_paid:
            return order
        if order.status == Status.PENDING:
            order = move_order(order_id, Status.CONFIRMED, actor=actor, at=at)
        Payment.objects.create(
            id=uuid7(at),
            order=order,
            method=order.payment_method,
            amount=order.total - order.paid,
            actor=actor,
            created_at=at,
        )
        order.paid = order.total
        order.save(update_fields=["paid"])
        add_event(order, OrderEvent.PAID, actor, at)
    return order
