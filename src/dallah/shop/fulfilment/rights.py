"""What a role may do to an order, where that depends on the order."""

from django.utils.translation import gettext as _

from dallah.shop.accounts.roles import Right, may
from dallah.shop.orders.models import Order, Status
from dallah.shop.refusal import Conflict


class NeedsRefundRight(Conflict):
    code = "needs_refund_right"


def may_close(role: str, order: Order) -> bool:
    """Cancelling, refusing or returning an order that was paid for makes the shop owe money."""
    paid_at_door = order.is_cod and order.status == Status.DELIVERED  # remitted or not
    return not (order.paid or paid_at_door) or may(role, Right.REFUND)


def check_may_close(role: str, order: Order) -> None:
    if not may_close(role, order):
        raise NeedsRefundRight(_("The order has been paid for. Ask a manager to do this."))
