"""The texts that tell a buyer about their order, by mail or chat, in the active language."""

from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.money import money_writer
from dallah.shop.orders.models import CLOSED, COD, UNSENT, Order, OrderEvent, Status
from dallah.shop.orders.parts import goods_left

BUYER_EVENTS = frozenset(
    {
        OrderEvent.PLACED,
        OrderEvent.PAID,
        OrderEvent.PAYMENT_PENDING,
        OrderEvent.PAYMENT_FAILED,
        OrderEvent.EDITED,
        OrderEvent.CREDITED,
        OrderEvent.DELIVERY_UNDONE,
        OrderEvent.READY_FOR_PICKUP,
        OrderEvent.REFUNDED,
        OrderEvent.REMINDED,
        OrderEvent.PAYMENT_REMINDER,
        OrderEvent.METHOD_CHANGED,
        *OrderEvent.ABOUT_RETURNS,
        Status.CONFIRMED,
        Status.SHIPPED,
        Status.DELIVERED,
        Status.CANCELLED,
        Status.RETURNED,
    }
)
# The messages about these also ask for a missing short address.
_BEFORE_SHIPPING = (
    *(OrderEvent.PLACED, OrderEvent.PAID, OrderEvent.EDITED, OrderEvent.METHOD_CHANGED),
    *(OrderEvent.REMINDED, Status.CONFIRMED),
)
# The subject and the message of each kind, for an order that goes by courier.
_TEXTS = {
    Status.PENDING: (
        gettext_lazy("We have your order %(number)s"),
        gettext_lazy("We have your order, and will contact you to confirm it before it ships."),
    ),
    Status.AWAITING_PAYMENT: (
        gettext_lazy("Order %(number)s is waiting for your payment"),
        gettext_lazy("We are holding your order, and will prepare it once %(amount)s has arrived."),
    ),
    Status.CONFIRMED: (
        gettext_lazy("Order %(number)s is confirmed"),
        gettext_lazy("We are preparing your order, and will tell you when it ships."),
    ),
    Status.SHIPPED: (
        gettext_lazy("Order %(number)s has shipped"),
        gettext_lazy("Your order is on its way to you."),
    ),
    OrderEvent.READY_FOR_PICKUP: (
        gettext_lazy("Order %(number)s is ready for pickup"),
        gettext_lazy("Your order is ready for you to pick up."),
    ),
    Status.DELIVERED: (
        gettext_lazy("Order %(number)s has been delivered"),
        gettext_lazy("Thank you for shopping with us. We hope that you enjoy your order."),
    ),
    Status.CANCELLED: (
        gettext_lazy("Order %(number)s has been cancelled"),
        gettext_lazy("Your order has been cancelled."),
    ),
    Status.REFUSED: (
        gettext_lazy("Order %(number)s was not delivered"),
        gettext_lazy("Your order was not accepted at the door, and is coming back to us."),
    ),
    Status.RETURNED: (
        gettext_lazy("Order %(number)s has been returned"),
        gettext_lazy("Your order has come back to us."),
    ),
    OrderEvent.PAID: (
        gettext_lazy("We have your payment for order %(number)s"),
        gettext_lazy("Thank you. We have received %(amount)s."),
    ),
    OrderEvent.EDITED: (
        gettext_lazy("Order %(number)s has been changed"),
        gettext_lazy("We have changed your order. Its total is now %(total)s."),
    ),
    OrderEvent.CREDITED: (
        gettext_lazy("Order %(number)s has been changed"),
        gettext_lazy("We have taken %(amount)s off your order."),
    ),
    OrderEvent.PAYMENT_PENDING: (
        gettext_lazy("Your payment for order %(number)s is being processed"),
        gettext_lazy(
            "Your payment is being processed, which can take a few days. Do not pay again."
        ),
    ),
    OrderEvent.PAYMENT_FAILED: (
        gettext_lazy("Your payment for order %(number)s did not go through"),
        gettext_lazy(
            "Your bank did not complete the payment. You can pay again on your order's page."
        ),
    ),
    OrderEvent.HELD: (
        gettext_lazy("Order %(number)s is on hold"),
        gettext_lazy("We are checking the payment for your order before we send it."),
    ),
    OrderEvent.DELIVERY_UNDONE: (
        gettext_lazy("Order %(number)s has not been delivered yet"),
        gettext_lazy("We marked your order as delivered by mistake. Please ignore that message."),
    ),
    OrderEvent.REFUNDED: (
        gettext_lazy("A refund for order %(number)s"),
        gettext_lazy("We have refunded %(amount)s to you."),
    ),
    OrderEvent.REMINDED: (
        gettext_lazy("Order %(number)s is waiting to be confirmed"),
        gettext_lazy(
            "Your order has not been confirmed yet. Please confirm it, so that we can ship it."
        ),
    ),
    OrderEvent.PAYMENT_REMINDER: (
        gettext_lazy("Finish your order %(number)s"),
        gettext_lazy(
            "Your payment has not arrived, and we can hold your items only for a short while. "
            "Open your order to pay for it, choose another way to pay, or cancel it."
        ),
    ),
    OrderEvent.RETURN_REQUESTED: (
        gettext_lazy("We have your return request for order %(number)s"),
        gettext_lazy(
            "We will look at your return request and answer it. Keep the items until then."
        ),
    ),
    OrderEvent.RETURN_ACCEPTED: (
        gettext_lazy("Your return request for order %(number)s is accepted"),
        gettext_lazy(
            "We have accepted your return request, and will refund the items once we have them."
        ),
    ),
    OrderEvent.RETURN_DECLINED: (
        gettext_lazy("Your return request for order %(number)s is declined"),
        gettext_lazy("We are sorry that we cannot accept your return request."),
    ),
}
_MESSAGES_WITHOUT_SHIPPING = {
    Status.PENDING: gettext_lazy("We have your order, and will contact you to confirm it."),
    Status.CONFIRMED: gettext_lazy("We are preparing your order, and will contact you about it."),
    OrderEvent.REMINDED: gettext_lazy("Your order has not been confirmed yet. Please confirm it."),
}


class BuyerMessage(NamedTuple):
    subject: str
    message: str


def buyer_message(
    order: Order, kind: str, amount: int | None = None, method: str = "", text: str = ""
) -> BuyerMessage:
    """`kind` is an event in `BUYER_EVENTS`, a hold, or any status."""
    money = money_writer(order.currency)
    facts = {
        "number": order.number,
        "amount": money(order.total if amount is None else amount),
        "total": money(order.total - order.credited),
    }
    if kind in (OrderEvent.PLACED, OrderEvent.METHOD_CHANGED):
        kind = Status.PENDING if order.is_cod else Status.AWAITING_PAYMENT
    elif kind == Status.CONFIRMED and order.ready_at:
        kind = OrderEvent.READY_FOR_PICKUP
    subject, message = _texts(order, kind)
    if kind == order.status and kind in UNSENT and order.credited and not goods_left(order):
        message = _("All the items of your order have been refunded, so nothing will be sent.")
    elif kind == Status.CANCELLED and has_expired(order):
        message = _(
            "Your order was not paid in time, so it has been cancelled. "
            "You can put its items back in your cart from its page."
        )
    sentences = [message % facts]
    if kind == OrderEvent.READY_FOR_PICKUP:
        sentences.append(f"({order.shipping_note or order.shipping_label})")
    if kind == OrderEvent.REFUNDED:
        sentences.append(_way_back(method))
    elif kind in (OrderEvent.RETURN_ACCEPTED, OrderEvent.RETURN_DECLINED):
        sentences.append(text and f"\u2068{text}\u2069")  # what staff wrote to the buyer
    elif order.cash_to_collect and not order.hold:
        cash = money(order.cash_to_collect)
        sentences.append(_("You pay %(amount)s when you receive it.") % {"amount": cash})
    elif order.owed and kind in CLOSED:
        owed = money(order.owed)
        sentences.append(_("We will refund %(owed)s to you.") % {"owed": owed})
    return BuyerMessage(subject % facts, " ".join(filter(None, sentences)))


def event_message(
    order: Order, kind: str, amount: int | None, method: str, text: str
) -> BuyerMessage:
    """Return what a channel sends about an event: the news, and what the shop needs from them."""
    subject, message = buyer_message(order, kind, amount, method, text)
    if order.needs_short_address and kind in _BEFORE_SHIPPING:
        message = f"{message} {short_address_request()}"
    return BuyerMessage(subject, message)


def short_address_request() -> str:
    return _(
        "We need your short national address before a carrier can take your order. "
        "Please add it on your order's page."
    )


def has_expired(order: Order) -> bool:
    """True if the order was cancelled because it was not paid in time."""
    return (
        order.status == Status.CANCELLED and order.events.filter(kind=OrderEvent.EXPIRED).exists()
    )


def _way_back(method: str) -> str:
    by_staff = not method or method == COD or method.startswith("manual")
    return "" if by_staff else _("A refund to a card can take several days to show.")


def _texts(order: Order, kind: str) -> tuple[str, str]:
    subject, message = _TEXTS[kind]
    if not order.requires_shipping:
        message = _MESSAGES_WITHOUT_SHIPPING.get(kind, message)
    elif order.is_pickup and kind == Status.CONFIRMED:
        return str(subject), _("We are preparing your order for you to pick up.")
    return str(subject), str(message)
