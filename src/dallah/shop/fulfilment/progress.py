"""An order's way forward. Asking for a step that it has just taken changes nothing more."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.shop.invoices.issue import issue_invoice
from dallah.shop.orders.events import record
from dallah.shop.orders.models import Order, OrderEvent, Status
from dallah.shop.orders.parts import goods_left
from dallah.shop.orders.status import WrongStatus, lock_order, step
from dallah.shop.payments.checking import retire_stale
from dallah.shop.refusal import BadInput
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
    """For an order that has already shipped, this corrects the carrier and the number."""
    carrier = _short(carrier, "carrier")
    tracking_number = _short(ascii_digits(tracking_number), "tracking_number")
    with transaction.atomic():
        order = lock_order(order_id)
        before = order.carrier, order.tracking_number
        order.carrier = carrier or order.carrier
        order.tracking_number = tracking_number or order.tracking_number
        if order.status != Status.SHIPPED:
            _hand_over(order, Status.SHIPPED, actor, at or timezone.now())
        elif before != (order.carrier, order.tracking_number):
            record(order, Status.SHIPPED, actor, at=at)
    return order


def deliver_order(order_id: UUID, *, actor: str, at: datetime | None = None) -> Order:
    """Cash that the courier collected stays due until it is handed in."""
    with transaction.atomic():
        order = lock_order(order_id)
        if order.status != Status.DELIVERED:
            _hand_over(order, Status.DELIVERED, actor, at or timezone.now())
    return order


def add_note(order_id: UUID, text: str, *, actor: str) -> Order:
    """For other staff. The buyer never sees it."""
    if not 0 < len(text := one_line(text)) <= 500:
        raise BadInput(_("Write a note of up to 500 characters."), field="text")
    with transaction.atomic():
        order = lock_order(order_id)
        record(order, OrderEvent.NOTE, actor, text=text)
    return order


def check_has_units(order: Order) -> None:
    if not goods_left(order):
        raise WrongStatus(str(NOTHING_TO_SEND))


def _hand_over(order: Order, to: Status, actor: str, at: datetime) -> None:
    if order.status in (Status.PENDING, Status.CONFIRMED):
        check_has_units(order)
    if order.status == Status.PENDING:  # sending a cash order out confirms it
        step(order, Status.CONFIRMED, actor, at=at, mail=False)
    step(order, to, actor, at=at)
    retire_stale(order)
    issue_invoice(order, actor, at)


def _short(text: str, field: str) -> str:
    if len(text := one_line(text)) > 100:
        raise BadInput(_("Shorten this to %(most)s characters.") % {"most": 100}, field=field)
    return text
