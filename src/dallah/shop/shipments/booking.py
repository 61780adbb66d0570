"""The use cases with which staff book a parcel and cancel a booking. A job calls the carrier."""

from hashlib import sha256
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.outbox.hold import first_unheld_id
from dallah.shop.fulfilment.progress import check_can_ship, confirm_order
from dallah.shop.geography.countries import countries
from dallah.shop.orders.events import record
from dallah.shop.orders.models import Order, OrderEvent, Status
from dallah.shop.orders.status import WrongStatus, lock_order
from dallah.shop.payments.checking import retire_stale
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.shipments.accounts import carrier_account, enabled_carriers
from dallah.shop.shipments.jobs import FIRST_CHECK, sync_shipment
from dallah.shop.shipments.models import Shipment, State
from dallah.shop.shipments.parcels import estimated_grams, fingerprint_of, sender_of
from dallah.shop.shipments.transitions import give_up
from dallah.shop.store.models import current_store

MOST_GRAMS = 1_000_000
MOST_BOXES = 20


class AlreadyBooked(Conflict):
    code = "already_booked"


class CannotBook(Conflict):
    code = "cannot_book"


class OnSheet(Conflict):
    code = "on_sheet"


def check_can_book(order: Order, *, off_sheet: bool = False) -> None:
    if order.is_booked:
        raise AlreadyBooked(_("It is already booked. Cancel that booking to make another."))
    is_sent_again = order.status == Status.SHIPPED and order.shipments.exists()
    if order.status not in (Status.PENDING, Status.CONFIRMED) and not is_sent_again:
        status = order.get_status_display()
        raise WrongStatus(_("It is “%(status)s”, so it is not to be sent.") % {"status": status})
    check_can_ship(order)
    if order.is_pickup:
        raise CannotBook(_("The customer is picking it up."))
    country = countries()[order.country_code]
    if country.has_short_address and not order.short_address:
        raise CannotBook(_("It has no short national address. Add that to the order first."))
    if order.cash_to_collect and country.currency != order.currency:
        raise CannotBook(
            _("A carrier collects cash only in the local currency. Have this order paid first.")
        )
    if order.pk < first_unheld_id():
        raise CannotBook(_("This restored shop is on hold, so its older orders are not booked."))
    if order.sheet_number and not off_sheet:
        why = _("It is on courier sheet %(sheet)s, so another courier may already have it.")
        raise OnSheet(why % {"sheet": order.sheet_number})


def book_parcel(
    order_id: UUID,
    code: str,
    *,
    actor: str,
    grams: int | None = None,
    boxes: int = 1,
    off_sheet: bool = False,
) -> Shipment:
    """Ask for a parcel. This confirms a cash order, which can then no longer be paid by card.

    With `off_sheet`, staff say that the courier of the order's sheet does not have it.
    """
    if code not in [carrier.code for carrier in enabled_carriers()]:
        raise BadInput(_("Choose a carrier that is switched on."), field="carrier")
    if grams is not None and not 0 < grams <= MOST_GRAMS:
        raise BadInput(
            _("Enter a number from 1 to %(most)s.") % {"most": MOST_GRAMS}, field="grams"
        )
    if not 0 < boxes <= MOST_BOXES:
        raise BadInput(
            _("Enter a number from 1 to %(most)s.") % {"most": MOST_BOXES}, field="boxes"
        )
    sender_of(current_store(), carrier_account(code))
    with transaction.atomic():
        order = lock_order(order_id)
        check_can_book(order, off_sheet=off_sheet)
        if order.status == Status.PENDING:
            order = confirm_order(order_id, actor=actor)
        shipment = Shipment(
            order=order,
            position=order.shipments.count(),
            carrier=code,
            cash=order.cash_to_collect,
            grams=grams or estimated_grams(order),
            boxes=boxes,
            fingerprint=fingerprint_of(order),
            check_at=timezone.now() + FIRST_CHECK,
        )
        shipment.reference = _reference(order, shipment)
        order.is_booked, order.sheet_number, order.sheet_cash = True, None, shipment.cash
        record(order, OrderEvent.BOOKING, actor, text=shipment.reference, notify_buyer=False)
        shipment.save(force_insert=True)
        retire_stale(order)
        sync_shipment.enqueue(str(order_id), shipment.position)
    return shipment


def cancel_booking(order_id: UUID, position: int, *, actor: str, force: bool = False) -> Shipment:
    """Ask the carrier to cancel. With `force`, give the booking up without waiting for it."""
    with transaction.atomic():
        order = lock_order(order_id)
        shipment = Shipment.objects.get(order_id=order_id, position=position)
        if shipment.state in (State.CANCELLED, State.VOIDED):
            return shipment
        if not shipment.can_be_cancelled:
            raise WrongStatus(_("This booking can no longer be cancelled here."))
        if shipment.sent_at is None:
            give_up(order, shipment, State.CANCELLED, actor)
        elif force or shipment.state in (State.UNCERTAIN, State.LOST):
            give_up(order, shipment, State.VOIDED, actor)
        elif not shipment.is_cancelling:
            shipment.is_cancelling, shipment.check_at = True, timezone.now() + FIRST_CHECK
            record(order, OrderEvent.UNBOOKING, actor, notify_buyer=False)
            shipment.save()
            sync_shipment.enqueue(str(order_id), position)
    return shipment


def _reference(order: Order, shipment: Shipment) -> str:
    """The same booking gets the same reference, so a restored shop finds the parcel that it made.

    The order's id is in the fingerprint, so two shops with one account never share a reference.
    """
    terms = f"{shipment.fingerprint} {shipment.cash} {shipment.position}"
    return f"{order.number}-{sha256(terms.encode()).hexdigest()[:8].upper()}"
