"""What the buyer is told, by mail or by chat, in the active language."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from dallah.shop.money import format_money
from dallah.shop.orders.models import Order, OrderEvent, Status

MAILED = frozenset(
    {
        OrderEvent.PLACED,
        OrderEvent.PAID,
        OrderEvent.EDITED,
        OrderEvent.REFUNDED,
        OrderEvent.REMINDED,
        Status.CONFIRMED,
        Status.SHIPPED,
        Status.DELIVERED,
        Status.CANCELLED,
        Status.RETURNED,
    }
)


class News(NamedTuple):
    subject: str
    message: str


def news_of(order: Order, kind: str, amount: int | None = None) -> News:
    """`kind` is an event in `MAILED`, or any status."""
    facts = {
        "number": order.number,
        "amount": format_money(order.total if amount is None else amount, order.currency),
    }
    if kind == OrderEvent.PLACED:
        kind = Status.PENDING if order.is_cod else Status.AWAITING_PAYMENT
    subject, message = _texts(order)[kind]
    return News(subject % facts, message % facts)


def _texts(order: Order) -> dict[str, tuple[str, str]]:
    if order.is_pickup:
        confirmed = _("We are preparing your order for you to pick up.")
    else:
        confirmed = _("We are preparing your order, and will tell you when it ships.")
    return {
        Status.PENDING: (
            _("We have your order %(number)s"),
            _("We have your order, and will contact you to confirm it before it ships."),
        ),
        Status.AWAITING_PAYMENT: (
            _("Order %(number)s is waiting for your payment"),
            _("We are holding your order, and will prepare it once %(amount)s has arrived."),
        ),
        Status.CONFIRMED: (_("Order %(number)s is confirmed"), confirmed),
        Status.SHIPPED: (_("Order %(number)s has shipped"), _("Your order is on its way to you.")),
        Status.DELIVERED: (
            _("Order %(number)s has been delivered"),
            _("Thank you for shopping with us. We hope that you enjoy your order."),
        ),
        Status.CANCELLED: (
            _("Order %(number)s has been cancelled"),
            _("Your order has been cancelled. If you have paid for it, we will refund you."),
        ),
        Status.REFUSED: (
            _("Order %(number)s was not delivered"),
            _("Your order was not accepted at the door, and is coming back to us."),
        ),
        Status.RETURNED: (
            _("Order %(number)s has been returned"),
            _("Your order has come back to us. We will refund whatever we owe you."),
        ),
        OrderEvent.PAID: (
            _("We have your payment for order %(number)s"),
            _("Thank you. We have received %(amount)s."),
        ),
        OrderEvent.EDITED: (
            _("Order %(number)s has been changed"),
            _("We have changed your order. Its total is now %(amount)s."),
        ),
        OrderEvent.REFUNDED: (
            _("A refund for order %(number)s"),
            _("We have refunded %(amount)s. A refund to a card can take several days to show."),
        ),
        OrderEvent.REMINDED: (
            _("Order %(number)s is waiting to be confirmed"),
            _("Your order has not been confirmed yet. Please confirm it, so that we can ship it."),
        ),
    }
