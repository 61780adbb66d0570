"""The order's state machine. The use cases that drive it are in `fulfilment` and `payments`."""

from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from dallah.infra.database.rows import find
from dallah.shop.orders.events import record
from dallah.shop.orders.models import UNCONFIRMED, Hold, Order, OrderEvent, Status
from dallah.shop.refusal import Conflict

NEXT: dict[str, tuple[Status, ...]] = {
    Status.AWAITING_PAYMENT: (Status.CONFIRMED, Status.CANCELLED),
    Status.PENDING: (Status.CONFIRMED, Status.CANCELLED),
    # Straight to delivered when the buyer picks it up, or staff hand it over.
    Status.CONFIRMED: (Status.SHIPPED, Status.DELIVERED, Status.CANCELLED),
    Status.SHIPPED: (Status.DELIVERED, Status.REFUSED, Status.RETURNED),
    Status.DELIVERED: (Status.RETURNED,),
    Status.CANCELLED: (),
    Status.REFUSED: (),
    Status.RETURNED: (),
}


class WrongStatus(Conflict):
    code = "wrong_status"


class OrderChanged(Conflict):
    code = "order_changed"


class OnHold(Conflict):
    code = "on_hold"


def lock_order(order_id: UUID, version: int | None = None) -> Order:
    """Lock and return an order. Always lock by id alone, which sharding requires.

    With `version`, which is the one that a form displayed, a stale or resubmitted form is refused.
    """
    if (order := find(Order, order_id, for_update=True)) is None:
        raise Order.DoesNotExist
    if version not in (None, order.version):
        raise OrderChanged(_("The order has changed since you opened it. Check it and try again."))
    return order


def check_step(order: Order, to: Status) -> None:
    if to not in NEXT[order.status]:
        raise WrongStatus(
            _("The order is “%(now)s”, so it cannot become “%(to)s”.")
            % {"now": Status(order.status).label, "to": to.label}
        )


def step(
    order: Order, to: Status, actor: str, *, at: datetime | None = None, notify_buyer: bool = True
) -> None:
    """Move a locked order to another status, if the state machine allows it."""
    check_step(order, to)
    order.status = to
    record(order, to, actor, at=at, notify_buyer=notify_buyer)


def set_hold(order: Order, hold: str, actor: str = "") -> None:
    """Put a locked order on hold, or lift its hold with an empty reason."""
    if order.hold != hold:
        order.hold = hold
        record(order, OrderEvent.HELD if hold else OrderEvent.RELEASED, actor)


def check_not_held(order: Order) -> None:
    if order.hold:
        raise OnHold(_("The order is on hold. %(why)s") % {"why": Hold(order.hold).label})


def confirm_if_paid(order: Order, actor: str, at: datetime | None = None) -> None:
    """Confirm a locked order if a payment or a credit has left nothing to pay."""
    if order.status in UNCONFIRMED and order.is_paid:
        step(order, Status.CONFIRMED, actor, at=at, notify_buyer=False)
