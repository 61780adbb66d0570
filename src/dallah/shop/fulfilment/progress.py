"""Moves an order forward: confirm, ship, deliver. Repeating the last step changes nothing."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.invoices.issue import issue_invoice
from dallah.shop.orders.events import record
from dallah.shop.orders.models import UNSENT, Hold, Order, OrderEvent, Status
from dallah.shop.orders.parts import goods_left, parcel_of
from dallah.shop.orders.status import (
    WrongStatus,
    check_not_held,
    check_step,
    confirm_if_paid,
    lock_order,
    set_hold,
    step,
)
from dallah.shop.payments.checking import retire_stale
from dallah.shop.payments.courier_cash import (
    cash_accounted_for,
    collect_at_door,
    recount_courier_cash,
)
from dallah.shop.payments.reconcile import credit_outside_refund
from dallah.shop.refusal import BadInput
from dallah.shop.reminders.review_requests import plan_review_request
from dallah.shop.text import ascii_digits, one_line

NOTHING_TO_SEND = gettext_lazy(
    "All its items were refunded, so nothing is left to send. Cancel it."
)


def confirm_order(order_id: UUID, *, actor: str, at: datetime | None = None) -> Order:
    with transaction.atomic():
        order = lock_order(order_id)
        if order.status != Status.CONFIRMED:
            step(order, Status.CONFIRMED, actor, at=at)
    return order


def ship_order(
    order_id: UUID,
    *,
    actor: str,
    carrier: str = "",
    tracking_number: str = "",
    at: datetime | None = None,
) -> Order:
    """Mark the order as shipped. If it already is, correct its carrier and tracking number."""
    carrier = _short(carrier, "carrier")
    tracking_number = _short(ascii_digits(tracking_number), "tracking_number")
    with transaction.atomic():
        order = lock_order(order_id)
        before = order.carrier, order.tracking_number
        order.carrier = carrier or order.carrier
        order.tracking_number = tracking_number or order.tracking_number
        if order.tracking_number != before[1]:
            order.tracking_link = ""
        if order.status != Status.SHIPPED:
            _hand_over(order, Status.SHIPPED, actor, at or timezone.now())
        elif before != (order.carrier, order.tracking_number):
            record(order, Status.SHIPPED, actor, at=at, logged_as=OrderEvent.TRACKING_CHANGED)
    return order


def mark_ready_for_pickup(order_id: UUID, *, actor: str) -> Order:
    """Tell the buyer to come for the order. That confirms a cash order, as shipping it would."""
    with transaction.atomic():
        order = lock_order(order_id)
        if not order.is_pickup or order.status not in (Status.PENDING, Status.CONFIRMED):
            raise WrongStatus(
                _("Only an open pickup order that needs no payment first can be ready.")
            )
        if not order.ready_at:
            check_can_leave(order)
            if order.status == Status.PENDING:
                step(order, Status.CONFIRMED, actor, notify_buyer=False)
            record(order, OrderEvent.READY_FOR_PICKUP, actor)
    return order


def deliver_order(order_id: UUID, *, actor: str, at: datetime | None = None) -> Order:
    """Mark the order as delivered. For a cash order, the courier now owes the shop that cash."""
    with transaction.atomic():
        order = lock_order(order_id)
        if order.status != Status.DELIVERED:
            _hand_over(order, Status.DELIVERED, actor, at or timezone.now())
    return order


def undo_delivery(order_id: UUID, *, actor: str) -> Order:
    """Take back a delivery that was recorded by mistake. The order's invoice stays."""
    with transaction.atomic():
        order = lock_order(order_id)
        if reason := reason_not_to_undo_delivery(order):
            raise WrongStatus(reason)
        order.price_at_door = order.cash_at_door = 0
        recount_courier_cash(order)
        was_shipped = order.events.filter(kind=Status.SHIPPED).exists()
        order.status = Status.SHIPPED if was_shipped else Status.CONFIRMED
        record(order, OrderEvent.DELIVERY_UNDONE, actor)
    return order


def reason_not_to_undo_delivery(order: Order) -> str:
    if order.status != Status.DELIVERED:
        return _("The order is not marked as delivered.")
    if cash_accounted_for(order) and order.goes_by_courier:
        return _("Cash from its delivery has been recorded. Void that payment first.")
    return ""


def release_order(order_id: UUID, *, actor: str, lower_price: bool = False) -> Order:
    """Lift a hold. With `lower_price`, what was refunded at the gateway is no longer due."""
    with transaction.atomic():
        order = lock_order(order_id)
        if lower_price and (amount := refunded_and_due(order)):
            credit_outside_refund(order, amount, actor)
            confirm_if_paid(order, actor)
        set_hold(order, "", actor)
    return order


def refunded_and_due(order: Order) -> int:
    """Return the amount that a refund at the gateway has made due again on a held order."""
    return min(order.due, order.refunded) if order.hold == Hold.REFUNDED else 0


def add_note(order_id: UUID, text: str, *, actor: str) -> Order:
    """Add an internal note to the timeline. The buyer never sees it."""
    if not 0 < len(text := one_line(text)) <= 500:
        raise BadInput(_("Write a note of up to 500 characters."), field="text")
    with transaction.atomic():
        order = lock_order(order_id)
        record(order, OrderEvent.NOTE, actor, text=text)
    return order


def check_can_leave(order: Order) -> None:
    check_not_held(order)
    if not goods_left(order):
        raise WrongStatus(str(NOTHING_TO_SEND))


def check_can_ship(order: Order) -> None:
    """As `check_can_leave`, and something in it must need shipping."""
    check_not_held(order)
    if not parcel_of(order):
        check_can_leave(order)
        raise WrongStatus(_("Nothing in this order needs shipping. Mark it as delivered instead."))


def _hand_over(order: Order, to: Status, actor: str, at: datetime) -> None:
    if order.status in UNSENT:
        (check_can_ship if to == Status.SHIPPED else check_can_leave)(order)
    if order.status == Status.PENDING:  # sending a cash order out confirms it
        step(order, Status.CONFIRMED, actor, at=at, notify_buyer=False)
    check_step(order, to)
    if to == Status.DELIVERED:
        collect_at_door(order)
    elif not order.is_consigned:
        order.sheet_cash = order.cash_to_collect
    step(order, to, actor, at=at)
    retire_stale(order)
    issue_invoice(order, actor, at)
    if to == Status.DELIVERED:
        plan_review_request(order, at)


def _short(text: str, field: str) -> str:
    if len(text := one_line(text)) > 100:
        raise BadInput(_("Shorten this to %(most)s characters.") % {"most": 100}, field=field)
    return text
