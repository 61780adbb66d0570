"""The order's state machine."""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.stock import return_stock
from dallah.shop.orders.models import Order, OrderEvent, Status
from dallah.shop.refusal import Conflict

NEXT: dict[str, tuple[Status, ...]] = {
    Status.PENDING: (Status.CONFIRMED, Status.CANCELLED),
    Status.CONFIRMED: (Status.SHIPPED, Status.CANCELLED),
    Status.SHIPPED: (Status.DELIVERED, Status.CANCELLED),
    Status.DELIVERED: (),
    Status.CANCELLED: (),
}


class WrongStatus(Conflict):
    code = "wrong_status"


def next_statuses(order: Order) -> list[Status]:
    """Where the order can go now. One that has been paid for cannot be cancelled."""
    return [to for to in NEXT[order.status] if to != Status.CANCELLED or not order.paid]


def move_order(order_id: UUID, to: Status, *, actor: str, at: datetime | None = None) -> Order:
    """Take one step; cancelling puts the stock back. Asking twice changes nothing more."""
    with transaction.atomic():
        order = lock_order(order_id)
        if order.status == to:
            return order
        if to not in next_statuses(order):
            if to in NEXT[order.status]:
                raise WrongStatus(_("This order has been paid for, so it cannot be cancelled."))
            raise WrongStatus(
                _("The order is “%(now)s”, so it cannot become “%(to)s”.")
                % {"now": Status(order.status).label, "to": to.label}
            )
        order.status = to
        order.save(update_fields=["status"])
        add_event(order, to, actor, at)
        if to == Status.CANCELLED:
            _restock(order, actor)
    return order


def lock_order(order_id: UUID) -> Order:
    """An order is locked by its id and nothing else, which is what sharding needs."""
    return Order.objects.select_for_update().get(pk=order_id)


def add_event(order: Order, kind: str, actor: str, at: datetime | None = None) -> None:
    """Extend the timeline of a locked order."""
    order.events.create(
        position=OrderEvent.objects.filter(order=order).count(),
        kind=kind,
        actor=actor,
        created_at=at or timezone.now(),
    )


def _restock(order: Order, actor: str) -> None:
    taken = {line.variant_id: line.quantity for line in order.lines.all() if line.took_stock}
    variants = Variant.objects.filter(pk__in=list(taken))
    return_stock([(variant, taken[variant.pk]) for variant in variants], order.id, actor)
