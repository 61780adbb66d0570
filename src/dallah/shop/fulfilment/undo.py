"""An order's ways back: cancelled, refused at the door, returned or refunded.

The first three credit the order and move no money. If it had been paid for, it is then
`owed`, until someone who may refund calls `refund_order`.
"""

from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dallah.shop.invoices.credits import CreditRequest, all_that_is_left, credit_order
from dallah.shop.orders.models import Order, Status
from dallah.shop.orders.status import WrongStatus, check_step, lock_order, step
from dallah.shop.payments.checking import retire_stale
from dallah.shop.payments.pay_back import pay_back
from dallah.shop.pricing.coupons import release_coupon
from dallah.shop.refusal import BadInput


def cancel_order(
    order_id: UUID,
    *,
    actor: str,
    reason: str = "",
    mail: bool = True,
    at: datetime | None = None,
) -> Order:
    """Its stock and its coupon's use go back."""
    return _close(order_id, Status.CANCELLED, actor, reason, at, mail=mail)


def refuse_at_door(
    order_id: UUID, *, actor: str, reason: str = "", at: datetime | None = None
) -> Order:
    """Its stock goes back, and its whole invoice is credited."""
    return _close(order_id, Status.REFUSED, actor, reason, at)


def return_order(
    order_id: UUID,
    *,
    actor: str,
    reason: str = "",
    restock: bool = True,
    fees: bool = False,
    at: datetime | None = None,
) -> Order:
    """All its items come back. With `fees`, shipping and the cash fee are credited too."""
    return _close(order_id, Status.RETURNED, actor, reason, at, restock=restock, fees=fees)


def refund_order(
    order_id: UUID,
    request: CreditRequest | None,
    *,
    actor: str,
    version: int | None = None,
    by_hand: bool = False,
    at: datetime | None = None,
) -> Order:
    """Credit what `request` names, if anything, then pay back all that the order owes.

    A credit first lowers what is still due, so no more goes back than was paid.
    With `by_hand`, staff have returned the money themselves, and no gateway is asked to.
    """
    at = at or timezone.now()
    with transaction.atomic():
        order = lock_order(order_id, version)
        if request is not None:
            if order.invoiced_at is None:
                raise WrongStatus(
                    _("The order has been neither paid for nor shipped. Edit or cancel it instead.")
                )
            if not credit_order(order, request, actor, at):
                raise BadInput(_("Choose the items to refund, or enter an amount."), field="amount")
        elif not order.owed:
            raise WrongStatus(_("Nothing is owed to the customer."))
        pay_back(order, actor, at, by_hand=by_hand)
        retire_stale(order)
    return order


def _close(
    order_id: UUID,
    to: Status,
    actor: str,
    reason: str,
    at: datetime | None,
    *,
    restock: bool = True,
    fees: bool = True,
    mail: bool = True,
) -> Order:
    at = at or timezone.now()
    with transaction.atomic():
        order = lock_order(order_id)
        if order.status == to:
            return order
        check_step(order, to)
        if to != Status.RETURNED:
            release_coupon(order.id)
        with translation.override("ar"):  # a credit note is in Arabic
            reason = reason.strip() or str(to.label)
        credit_order(order, all_that_is_left(order, reason, restock=restock, fees=fees), actor, at)
        step(order, to, actor, at=at, mail=mail)
        retire_stale(order)
    return order
