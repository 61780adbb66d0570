"""Recording cash or a transfer that staff have received."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.money import format_money
from dallah.shop.orders.models import CLOSED, COD, Order
from dallah.shop.orders.status import WrongStatus, lock_order
from dallah.shop.payments.checking import retire_stale
from dallah.shop.payments.receive import receive_payment
from dallah.shop.refusal import BadInput

BY_HAND = "manual"


def mark_paid(
    order_id: UUID,
    *,
    actor: str,
    amount: int | None = None,
    reference: str = "",
    version: int | None = None,
    at: datetime | None = None,
) -> Order:
    """Record `amount`, or else all that is due; asking for that twice records it once."""
    with transaction.atomic():
        order = lock_order(order_id, version)
        if order.status in CLOSED and not order.collectable:
            raise WrongStatus(_("The order is closed, so it cannot be marked as paid."))
        if amount is not None and not 0 < amount <= order.collectable:
            raise BadInput(
                _("The amount must be above zero, and at most %(most)s.")
                % {"most": format_money(order.collectable, order.currency)},
                field="amount",
            )
        if amount or order.due:
            receive_payment(
                order,
                amount or order.due,
                method=COD if order.is_cod else BY_HAND,
                actor=actor,
                at=at or timezone.now(),
                reference=reference,
            )
            retire_stale(order)
    return order
