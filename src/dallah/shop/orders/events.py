"""Records an order's events. Every change to an order goes through `record`."""

from datetime import datetime

from django.utils import timezone

from dallah.infra.database.combined_writes import insert_or_defer
from dallah.infra.database.rows import new_row
from dallah.infra.database.writes import update
from dallah.shop.accounts.log import Change
from dallah.shop.accounts.log_actions import ORDER_EVENT
from dallah.shop.orders.models import Order, OrderEvent
from dallah.shop.orders.notifications import notify
from dallah.shop.orders.order_log import log_order
from dallah.shop.orders.schemas import order_out
from dallah.shop.store.models import Store
from dallah.shop.webhooks.emit import emit

_WITHOUT_WEBHOOK = (
    OrderEvent.PLACED,  # its writes may be deferred, so `place_order` emits it
    OrderEvent.NOTE,
    OrderEvent.CANCEL_ASKED,
    OrderEvent.PRICE_SET,
    OrderEvent.REMINDED,
    OrderEvent.PAYMENT_REMINDER,
    OrderEvent.EXPIRED,
    *OrderEvent.ABOUT_RETURNS,
    OrderEvent.REFUND_FAILED,
    OrderEvent.SURPLUS,
    OrderEvent.ITEMS_BACK,
    OrderEvent.PAYMENT_PENDING,
    OrderEvent.PAYMENT_FAILED,
    OrderEvent.UNPAID_AT_DOOR,
    OrderEvent.METHOD_CHANGED,
    OrderEvent.CHARGED_BACK,
    OrderEvent.DISPUTE_WON,
    *(OrderEvent.BOOKING, OrderEvent.BOOKED, OrderEvent.BOOKING_FAILED),
    *(OrderEvent.UNBOOKING, OrderEvent.UNBOOKED, OrderEvent.PARCEL_PROBLEM),
)


def record(
    order: Order,
    kind: str,
    actor: str,
    *,
    at: datetime | None = None,
    amount: int | None = None,
    method: str = "",
    text: str = "",
    notify_buyer: bool = True,
    store: Store | None = None,
    logged_as: str = "",
) -> None:
    """Save a new or locked order, add to its timeline and the log, and tell those who listen."""
    paid_by = [Change("payment.method", new=method)] if method and amount else []
    log_order(order, ORDER_EVENT + (logged_as or kind), amount, paid_by)
    position = order.version
    order.version += 1
    if order._state.adding:
        insert_or_defer([order])
    else:
        update([order])
    event = new_row(
        OrderEvent,
        order_id=order.id,
        position=position,
        kind=kind,
        actor=actor,
        amount=amount,
        method=method,
        text=text,
        created_at=at or timezone.now(),
    )
    insert_or_defer([event])
    if order.is_booked:  # the next poll compares the order with its label
        order.shipments.filter(check_at__isnull=False).update(check_at=timezone.now())
    if notify_buyer:
        notify(order, event, store)
    if kind not in _WITHOUT_WEBHOOK:
        emit_event(order, kind)


def emit_event(order: Order, kind: str, *, has_webhooks: bool = True) -> None:
    """Tell webhooks and the broker. The order's rows must have been written."""
    emit(
        f"order.{kind}",
        # Whoever has the `url` can act as the buyer.
        lambda: order_out(order).model_dump(mode="json", exclude={"url"}),
        has_webhooks=has_webhooks,
    )
