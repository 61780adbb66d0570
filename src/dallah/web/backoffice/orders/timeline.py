"""An order's events, payments and refunds in the merchant's words."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.utils.translation import gettext as _

from dallah.shop.accounts.log import CUSTOMER
from dallah.shop.accounts.models import User
from dallah.shop.cash.settlement import FROM_SHEET
from dallah.shop.messaging.accounts import channel_label
from dallah.shop.messaging.kinds import KINDS
from dallah.shop.messaging.models import Message
from dallah.shop.orders.models import CLOSED, Order, OrderEvent, Status
from dallah.shop.payments.methods import payment_label
from dallah.shop.payments.models import Refund


class Entry(NamedTuple):
    label: str
    at: datetime
    amount: int | None
    text: str = ""
    who: str = ""
    badge: str = ""  # its colour, for a refund's state


def event_labels() -> dict[str, str]:
    """Return what each kind of event is called, on the timeline and in the activity log."""
    return {status.value: str(status.label) for status in Status} | {
        OrderEvent.PLACED: _("Order placed"),
        OrderEvent.EDITED: _("Order edited"),
        OrderEvent.PRICE_SET: _("An item's price was set"),
        OrderEvent.REMINDED: _("Reminder to confirm"),
        OrderEvent.PAYMENT_REMINDER: _("Reminder to pay"),
        OrderEvent.EXPIRED: _("The time to pay ran out"),
        OrderEvent.RETURN_REQUESTED: _("Return requested"),
        OrderEvent.RETURN_ACCEPTED: _("Return accepted"),
        OrderEvent.RETURN_DECLINED: _("Return declined"),
        OrderEvent.PAID: _("Payment received"),
        OrderEvent.PAYMENT_PENDING: _("Payment being processed by the gateway"),
        OrderEvent.PAYMENT_FAILED: _("The payment did not go through"),
        OrderEvent.METHOD_CHANGED: _("Payment method changed"),
        OrderEvent.DELIVERY_UNDONE: _("Delivery undone: it was marked by mistake"),
        OrderEvent.UNPAID_AT_DOOR: _("Not paid at the door, and due from the customer"),
        OrderEvent.DISPUTED: _("Payment disputed"),
        OrderEvent.DISPUTE_WON: _("Dispute closed in the shop's favour"),
        OrderEvent.CHARGED_BACK: _("Taken back by the bank"),
        OrderEvent.HELD: _("Put on hold"),
        OrderEvent.RELEASED: _("Hold lifted"),
        OrderEvent.PAYMENT_VOIDED: _("Payment voided: it was recorded by mistake"),
        OrderEvent.SURPLUS: _("Surplus on a courier's sheet, not recorded as paid"),
        OrderEvent.INVOICED: _("Invoiced"),
        OrderEvent.CREDITED: _("Taken off the order"),
        OrderEvent.ITEMS_BACK: _("Items taken back, with nothing to refund"),
        OrderEvent.REFUNDED: _("Money refunded"),
        OrderEvent.REFUND_FAILED: _("Refund failed"),
        OrderEvent.BOOKING: _("Booking sent to the carrier"),
        OrderEvent.BOOKED: _("Waybill made"),
        OrderEvent.BOOKING_FAILED: _("The parcel was not booked"),
        OrderEvent.UNBOOKING: _("The carrier was asked to cancel"),
        OrderEvent.UNBOOKED: _("The booking was cancelled"),
        OrderEvent.PARCEL_PROBLEM: _("The parcel needs attention"),
        OrderEvent.READY_FOR_PICKUP: _("Ready for pickup"),
        OrderEvent.CANCEL_ASKED: _("The customer asked to cancel, too late to do it alone"),
        OrderEvent.TRACKING_CHANGED: _("Tracking changed"),
        OrderEvent.NOTE: _("Staff note"),
    }


def timeline_of(order: Order) -> list[Entry]:
    labels = event_labels()
    reasons = {credit.created_at: credit.reason for credit in order.credits.all()}
    staff = User.objects.filter(email__in={event.actor for event in order.events.all()})
    names = {user.email: user.label for user in staff}
    entries, previous, has_shipped = [], "", False
    for event in order.events.all():
        text = event.text or (event.method and _method_label(order, event.method))
        if not text and event.kind in (OrderEvent.CREDITED, *CLOSED):
            text = reasons.pop(event.created_at, "")
        label = labels.get(event.kind) or _("Order updated")
        if event.kind == Status.SHIPPED:
            label, has_shipped = labels[OrderEvent.TRACKING_CHANGED] if has_shipped else label, True
        who = names.get(event.actor) or _who(event, previous)
        amount = event.amount if event.amount or event.kind == OrderEvent.PRICE_SET else None
        entries.append(Entry(label, event.created_at, amount, "" if text == label else text, who))
        previous = previous if event.kind == OrderEvent.NOTE else event.kind
    for entry in _message_entries(order):  # merged, since staff may have backdated an event
        earlier = [n for n, each in enumerate(entries, 1) if each.at <= entry.at]
        entries.insert(max(earlier, default=len(entries)), entry)
    return entries


def _message_entries(order: Order) -> Iterator[Entry]:
    for message in Message.objects.filter(subject=str(order.pk)).prefetch_related("attempts"):
        if message.kind not in KINDS or KINDS[message.kind].to_staff:
            continue
        label = _("Message: %(kind)s") % {"kind": KINDS[message.kind].label}
        for attempt in (attempts := message.attempts.all()):
            detail = f" · \u2066{attempt.detail}\u2069" if attempt.detail else ""
            text = attempt.get_state_display() + detail
            yield Entry(label, attempt.started_at, None, text, channel_label(attempt.channel))
        if not attempts:
            why = message.get_skipped_display()
            text = f"{_('Not sent.')} {why}" if why else _("Waiting to be sent")
            yield Entry(label, message.created_at, None, text, _("Automatic"))


def money_of(order: Order) -> list[Entry]:
    states: dict[str, tuple[str, str]] = {
        Refund.State.PENDING: (_("Being refunded"), "pending"),
        Refund.State.DONE: (_("Refunded"), "confirmed"),
        Refund.State.FAILED: (_("Refund failed"), "out"),
    }
    entries = [
        Entry(
            _("Payment received"),
            each.created_at,
            each.amount,
            _method_text(each.method, each.label),
            _("From a courier's sheet") if each.reference == FROM_SHEET else each.reference,
            "in",
        )
        for each in order.payments.all()
    ]
    for refund in order.refunds.all():
        label, badge = states.get(refund.state, states[Refund.State.PENDING])
        method = _method_label(order, refund.method)
        where = _("Made at the gateway") if refund.origin == Refund.Origin.GATEWAY else ""
        if refund.origin == Refund.Origin.DISPUTE:
            label, badge = _("Taken back by the bank"), "out"
        entries.append(Entry(label, refund.created_at, refund.amount, method, where, badge))
    return sorted(entries, key=lambda entry: entry.at)


def _method_label(order: Order, code: str) -> str:
    names = {each.method: each.label for each in order.payments.all()}
    return _method_text(code, ({order.payment_method: order.payment_label} | names).get(code, ""))


def _method_text(code: str, name: str) -> str:
    """A method's name alone reads as the end of the label before it, above all in Arabic."""
    return _("Method: %(name)s") % {"name": payment_label(code, name)}


def _who(event: OrderEvent, previous: str) -> str:
    if event.actor == CUSTOMER:
        return _("The customer")
    if event.actor.startswith("token:"):
        return _("API token “%(name)s”") % {"name": event.actor.removeprefix("token:")}
    answered = event.kind == Status.CONFIRMED and previous == OrderEvent.REMINDED
    by_buyer = event.kind == OrderEvent.PLACED or answered
    return event.actor or (_("The customer") if by_buyer else _("Automatic"))
