"""Tracks the cash that a courier has collected at the door and still owes the shop.

Delivering a cash order settles the buyer's account: the buyer is taken to have paid what was
due, and from then on the courier owes that sum to the shop. A later credit or return concerns
the buyer alone, and leaves the courier's debt as it is.

Two things lower that debt: cash that the courier hands in, and a payment by another method that
shows that the buyer paid less at the door, such as a transfer made on the doorstep.
"""

from django.utils.translation import gettext as _

from dallah.shop.orders.models import UNSENT, Order, Status
from dallah.shop.payments.models import DOOR_METHODS
from dallah.shop.refusal import Conflict


class AlreadyRefunded(Conflict):
    code = "already_refunded"


def cash_accounted_for(order: Order) -> int:
    """The cash from the door that has been handed in or written off."""
    payments = order.payments.all() if order.paid else ()
    return sum(each.amount for each in payments if each.method in DOOR_METHODS)


def cash_held(order: Order, accounted_for: int) -> int:
    """Calculate the correct value of `Order.with_courier`."""
    return max(0, min(order.cash_at_door - accounted_for, order.price_at_door - order.paid))


def collect_at_door(order: Order) -> None:
    """Move what is due on a locked cash order from the buyer to the courier."""
    if order.is_cod:
        order.price_at_door = order.total - order.credited + order.refunded
        order.cash_at_door = max(0, order.price_at_door - order.paid + cash_accounted_for(order))
        recount_courier_cash(order)


def recount_courier_cash(order: Order) -> None:
    """Recalculate `with_courier` after a locked order's payments change. The caller saves it."""
    order.with_courier = cash_held(order, cash_accounted_for(order)) if order.cash_at_door else 0
    if order.refunded > order.buyer_paid:
        raise AlreadyRefunded(_("This money has already been refunded to the customer."))


def most_cash(order: Order) -> int:
    """The most that a courier can still hand in.

    It can exceed what is due, because the courier's copy of the order knows nothing of a later
    edit, credit or transfer. The buyer is then owed the difference.
    """
    asked = max(order.total, order.sheet_cash)
    return max(order.outstanding, asked - cash_accounted_for(order))


def may_have_paid_at_door(order: Order) -> bool:
    """Whether the parcel has left, or is a cash order that no courier delivers."""
    if order.status in UNSENT:
        return order.is_cod and not order.goes_by_courier
    return order.status in (Status.SHIPPED, Status.DELIVERED, Status.RETURNED)
