"""Applies one action to several orders, each in its own transaction."""

import time
from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils.translation import gettext as _

from dallah.infra.database.batches import leave_gap
from dallah.shop.cash.floods import cancel_flooded_order
from dallah.shop.fulfilment.permissions import check_may_close
from dallah.shop.fulfilment.progress import confirm_order, deliver_order, ship_order
from dallah.shop.fulfilment.undo import cancel_order
from dallah.shop.order_batches.models import Action
from dallah.shop.orders.models import Status
from dallah.shop.orders.status import WrongStatus, lock_order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.shop.refusal import Refusal
from dallah.shop.shipments.booking import book_parcel

Item = tuple[str, dict[str, Any]]  # an order's id, and what else its use case is given


def apply_action(
    action: str,
    items: Sequence[Item],
    *,
    actor: str,
    role: str,
    on_result: Callable[[UUID, str], object],
) -> None:
    """Call `on_result` with each order's id, and with why it was refused if it was.

    For an order that changes, the call is inside the order's transaction.
    """
    for key, details in items:
        order_id, started = UUID(key), time.perf_counter()
        try:
            with transaction.atomic():
                _apply(action, order_id, details, actor, role)
                on_result(order_id, "")
        except Refusal as refusal:
            on_result(order_id, str(refusal))
        leave_gap(time.perf_counter() - started)


def _apply(action: str, order_id: UUID, details: dict[str, Any], actor: str, role: str) -> None:
    order = lock_order(order_id)
    match action:
        case Action.CONFIRM if order.status == Status.AWAITING_PAYMENT:
            raise WrongStatus(_("It has not been paid for. To confirm it anyway, open it."))
        case Action.CONFIRM:
            confirm_order(order_id, actor=actor)
        case Action.SHIP:
            # One that has been shipped already keeps its carrier.
            ship_order(order_id, actor=actor, **({} if order.status == Status.SHIPPED else details))
        case Action.DELIVER:
            deliver_order(order_id, actor=actor)
        case Action.PAY:
            mark_paid(order_id, actor=actor)
        case Action.CANCEL:
            check_may_close(role, order)
            cancel_order(order_id, actor=actor)
        case Action.CANCEL_FLOOD:
            if not cancel_flooded_order(order_id, actor):
                raise WrongStatus(_("It is no longer an unconfirmed order, so it was left alone."))
        case Action.BOOK:
            book_parcel(order_id, actor=actor, **details)
