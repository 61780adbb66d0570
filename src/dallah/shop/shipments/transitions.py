"""Records what a carrier says about a parcel, and moves its order to match."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import transaction
from django.utils import timezone, translation

from dallah.shop.fulfilment.progress import deliver_order, ship_order
from dallah.shop.fulfilment.undo import refuse_at_door
from dallah.shop.orders.events import record
from dallah.shop.orders.jobs import mail_merchant
from dallah.shop.orders.models import UNSENT, Order, OrderEvent, Status
from dallah.shop.orders.status import lock_order
from dallah.shop.refusal import Refusal
from dallah.shop.shipments.carriers import carrier_label
from dallah.shop.shipments.carriers.base import Tracking
from dallah.shop.shipments.models import (
    COLLECTED,
    GIVEN_UP,
    UNBOOKED,
    Fault,
    Problem,
    Shipment,
    State,
)
from dallah.shop.shipments.parcels import problem_of
from dallah.shop.text import one_line

# A parcel only moves on, so that an answer that was overtaken by a later one changes nothing.
_PROGRESS: dict[str, int] = {
    **dict.fromkeys(UNBOOKED, 0),
    State.BOOKED: 1,
    State.IN_TRANSIT: 2,
    State.LOST: 3,
    State.RETURNING: 4,
    State.DELIVERED: 5,
    State.RETURNED: 5,
}


@contextmanager
def locked(shipment: Shipment) -> Iterator[Order]:
    """Lock the shipment's order, which guards the shipment too. It is read again, then saved."""
    with transaction.atomic(), translation.override("ar"):  # as the timeline's other texts are
        order = lock_order(shipment.order_id)
        shipment.refresh_from_db()
        yield order
        shipment.save()


def plain(text: object, most: int = 300) -> str:
    return one_line(str(text))[:most]


def give_up(order: Order, shipment: Shipment, state: State, actor: str = "") -> None:
    """End the booking of a locked order, which can then be booked again or sent another way."""
    if order.status in (*UNSENT, Status.CANCELLED):
        order.sheet_cash = 0
        if shipment.number and order.tracking_number == shipment.number:
            order.carrier = order.tracking_number = order.tracking_link = ""
    order.is_booked = False
    shipment.state, shipment.problem, shipment.is_cancelling = state, "", False
    shipment.label, shipment.label_url = None, ""
    shipment.check_at = timezone.now() if state == State.VOIDED else None
    if state == State.FAILED:
        kind, text = OrderEvent.BOOKING_FAILED, str(Fault(shipment.fault).label)
    else:
        kind, text = OrderEvent.UNBOOKED, shipment.reference
    record(order, kind, actor, text=text, notify_buyer=False)
    shipment.save()


def fail(shipment: Shipment, fault: Fault, detail: object = "") -> None:
    """Record that the carrier has no parcel under this reference, and will make none."""
    with locked(shipment) as order:
        if shipment.state in UNBOOKED:
            shipment.fault, shipment.detail = fault, plain(detail)
            give_up(order, shipment, State.FAILED)


def apply_tracking(shipment: Shipment, tracking: Tracking) -> None:
    with locked(shipment) as order:
        if not shipment.reference:  # its buyer has been erased
            return
        shipment.detail, state = plain(tracking.detail), tracking.state
        if shipment.state in GIVEN_UP:
            if state in COLLECTED and shipment.state == State.VOIDED and shipment.check_at:
                report(order, shipment, Problem.OLD_LABEL)
                shipment.check_at = None
            return
        shipment.sent_at = shipment.sent_at or timezone.now()
        if state == State.CANCELLED and shipment.state not in (State.DELIVERED, State.RETURNED):
            was_wanted = not shipment.is_cancelling and order.status in (*UNSENT, Status.SHIPPED)
            give_up(order, shipment, State.CANCELLED)
            if was_wanted:
                report(order, shipment, Problem.DROPPED)
            return
        _take_waybill(order, shipment, tracking)
        if state and _PROGRESS.get(state, 0) > _PROGRESS[shipment.state]:
            shipment.state = state
            if state in COLLECTED:
                shipment.label, shipment.label_url = None, ""
            if state == State.RETURNED:
                order.is_booked = False
                order.save(update_fields=["is_booked"])
        report(order, shipment, problem_of(order, shipment))


def report(order: Order, shipment: Shipment, problem: Problem | None) -> None:
    """Put a problem on a locked order's timeline and mail the merchant, unless it is known."""
    if problem and problem != shipment.problem:
        record(order, OrderEvent.PARCEL_PROBLEM, "", text=str(problem.label), notify_buyer=False)
        mail_merchant.enqueue(str(order.id), "check-parcel", order.version)
    shipment.problem = problem or ""


def move_order(shipment: Shipment) -> None:
    """Ship, deliver or close the order. One that is on hold or closed stays as it is.

    Each step has a transaction of its own, since shipping takes an invoice number and no
    transaction may lock stock after doing that.
    """
    if shipment.state not in COLLECTED:
        return
    with suppress(Refusal), transaction.atomic():
        if lock_order(shipment.order_id).status in UNSENT and _is_last(shipment):
            ship_order(shipment.order_id, actor="")
    with transaction.atomic(), translation.override("ar"):
        order = lock_order(shipment.order_id)
        if order.status != Status.SHIPPED or not _is_last(shipment):
            return
        if shipment.state == State.DELIVERED:
            deliver_order(order.id, actor="")
        elif shipment.state == State.RETURNED and not order.buyer_paid:
            refuse_at_door(order.id, actor="", reason=str(State.RETURNED.label))


def _is_last(shipment: Shipment) -> bool:
    later = Shipment.objects.filter(order_id=shipment.order_id, position__gt=shipment.position)
    return not later.exists()


def _take_waybill(order: Order, shipment: Shipment, tracking: Tracking) -> None:
    if shipment.state not in COLLECTED:
        shipment.label_url = _link(tracking.label_url, 1000) or shipment.label_url
    number = plain(tracking.number, 100)
    if number in ("", shipment.number):
        return
    if shipment.number in ("", order.tracking_number):  # unless staff have typed another
        order.carrier = plain(tracking.courier, 100) or carrier_label(shipment.carrier)
        order.tracking_number, order.tracking_link = number, _link(tracking.url, 500)
    shipment.number, shipment.label = number, None
    record(order, OrderEvent.BOOKED, "", text=number, notify_buyer=False)
    if order.status == Status.SHIPPED:  # the buyer has the number of an earlier parcel, or none
        record(order, Status.SHIPPED, "", logged_as=OrderEvent.TRACKING_CHANGED)


def _link(url: str, longest: int) -> str:
    is_fit = len(url) <= longest and re.fullmatch(r"https://[\w.-]+(/[!-~]*)?", url, re.ASCII)
    return url if is_fit else ""
