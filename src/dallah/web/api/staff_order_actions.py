"""What staff can do with an order. Each route returns the order as it then is."""

from collections.abc import Callable
from typing import Annotated
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest
from ninja import Router
from ninja.errors import AuthorizationError
from pydantic import Field

from dallah.shop.accounts.roles import Right
from dallah.shop.fulfilment import progress, undo
from dallah.shop.fulfilment.rights import may_close
from dallah.shop.invoices.credits import CreditRequest
from dallah.shop.money import parse_amount
from dallah.shop.orders.models import Order
from dallah.shop.orders.shapes import Amount, OrderOut, order_out
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.mark_paid import mark_paid
from dallah.web.api.access import StaffToken, actor_of
from dallah.web.api.schemas import Body, problems

router = Router(tags=["staff"], auth=StaffToken(Right.HANDLE_ORDERS))

_ERRORS = problems(401, 403, 404, 409, 422)


class Shipment(Body):
    carrier: str = ""
    tracking_number: str = ""


class Reason(Body):
    reason: str = ""


class Return(Reason):
    restock: bool = True
    fees: Annotated[bool, Field(description="Credit shipping and the cash fee too.")] = False


class RefundIn(Reason):
    version: Annotated[int, Field(description="The order's, so that a repeat refunds nothing.")]
    units: Annotated[
        dict[str, int], Field(description="By a line's position, `shipping` or `cod_fee`.")
    ] = {}
    amount: Amount | None = None
    restock: bool = False


@router.post("/{uuid:order_id}/confirm", response=OrderOut, openapi_extra=_ERRORS)
def confirm(request: HttpRequest, order_id: UUID) -> OrderOut:
    return order_out(progress.confirm_order(order_id, actor=actor_of(request)))


@router.post("/{uuid:order_id}/ship", response=OrderOut, openapi_extra=_ERRORS)
def ship(request: HttpRequest, order_id: UUID, body: Shipment | None = None) -> OrderOut:
    details = (body or Shipment()).model_dump()
    return order_out(progress.ship_order(order_id, actor=actor_of(request), **details))


@router.post("/{uuid:order_id}/deliver", response=OrderOut, openapi_extra=_ERRORS)
def deliver(request: HttpRequest, order_id: UUID) -> OrderOut:
    return order_out(progress.deliver_order(order_id, actor=actor_of(request)))


@router.post("/{uuid:order_id}/cancel", response=OrderOut, openapi_extra=_ERRORS)
def cancel(request: HttpRequest, order_id: UUID, body: Reason | None = None) -> OrderOut:
    details = (body or Reason()).model_dump()
    return _close(request, order_id, undo.cancel_order, details)


@router.post("/{uuid:order_id}/refuse", response=OrderOut, openapi_extra=_ERRORS)
def refuse(request: HttpRequest, order_id: UUID, body: Reason | None = None) -> OrderOut:
    """The buyer refused it at the door."""
    details = (body or Reason()).model_dump()
    return _close(request, order_id, undo.refuse_at_door, details)


@router.post("/{uuid:order_id}/return", response=OrderOut, openapi_extra=_ERRORS)
def take_back(request: HttpRequest, order_id: UUID, body: Return | None = None) -> OrderOut:
    details = (body or Return()).model_dump()
    return _close(request, order_id, undo.return_order, details)


@router.post(
    "/{uuid:order_id}/mark-paid",
    response=OrderOut,
    auth=StaffToken(Right.RECORD_PAYMENTS),
    openapi_extra=_ERRORS,
)
def mark_order_paid(request: HttpRequest, order_id: UUID) -> OrderOut:
    """Record cash or a transfer for all that is due, and issue the invoice if none is yet."""
    return order_out(mark_paid(order_id, actor=actor_of(request)))


@router.post(
    "/{uuid:order_id}/refund",
    response=OrderOut,
    auth=StaffToken(Right.REFUND),
    openapi_extra=_ERRORS,
)
def refund(request: HttpRequest, order_id: UUID, body: RefundIn) -> OrderOut:
    """Credit `units`, an `amount` or both, then pay back what is owed. With neither, only that."""
    amount = credit = None
    if body.amount is not None:
        currency = Order.objects.get(pk=order_id).currency
        amount = parse_amount(body.amount, currency, field="amount")
    if body.units or amount is not None:
        credit = CreditRequest(body.reason, body.units, amount, body.restock)
    actor = actor_of(request)
    return order_out(undo.refund_order(order_id, credit, actor=actor, version=body.version))


def _close(
    request: HttpRequest, order_id: UUID, use_case: Callable[..., Order], details: dict[str, object]
) -> OrderOut:
    """Undoing a paid order leaves money owed, which is for those who may refund."""
    role = request.auth.role  # type: ignore[attr-defined]
    with transaction.atomic():
        if not may_close(role, lock_order(order_id)):
            raise AuthorizationError
        order = use_case(order_id, actor=actor_of(request), **details)
    return order_out(order)
