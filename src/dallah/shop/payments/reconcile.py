"""Records the refunds, voids and disputes that a gateway reports for a payment.

The gateway's totals are compared with the shop's own refunds, so reading a charge late or twice
records nothing twice.
"""

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dallah.infra.uuid7 import uuid7
from dallah.shop.invoices.credits import CreditRequest, close_order, credit_order
from dallah.shop.orders.events import record
from dallah.shop.orders.jobs import mail_merchant
from dallah.shop.orders.models import UNSENT, Hold, Order, OrderEvent, Status
from dallah.shop.orders.status import set_hold
from dallah.shop.payments.gateways.base import Charge
from dallah.shop.payments.models import Payment, Refund
from dallah.shop.payments.record_charge import flag

_THROUGH_GATEWAY = (Refund.Origin.SHOP, Refund.Origin.GATEWAY)


def reconcile(order: Order, payment: Payment, charge: Charge) -> None:
    """Bring a locked order in line with the gateway. None of its refunds may be pending."""
    unknown = charge.refunded - refunded_by_gateway(payment)
    if unknown < 0:
        _undo_failed_refunds(order, payment, -unknown)
    elif unknown := _match_refunds_by_hand(payment, unknown):
        _record_outside_refund(order, payment, unknown)
    if charge.dispute and charge.dispute != payment.dispute:
        _record_dispute(order, payment, charge.dispute)
    if (taken := charge.charged_back - _sum_of(payment, Refund.Origin.DISPUTE)) > 0:
        _take_back(order, payment, taken, Refund.Origin.DISPUTE)


def refunded_by_gateway(payment: Payment) -> int:
    """Return the total that the gateway should report as refunded for this payment."""
    return _sum_of(payment, *_THROUGH_GATEWAY)


def credit_outside_refund(order: Order, amount: int, actor: str) -> None:
    """Lower a locked order's price by what went back at the gateway, so that it is not due."""
    with translation.override("ar"):  # a credit note is in Arabic
        request = CreditRequest(_("Refunded at the payment gateway"), amount=amount)
    credit_order(order, request, actor, timezone.now())


def _record_outside_refund(order: Order, payment: Payment, amount: int) -> None:
    """Record a refund made at the gateway. Any part beyond what was owed changes the sale."""
    due_before = order.due
    _take_back(order, payment, amount, Refund.Origin.GATEWAY)
    if not (beyond := order.due - due_before):
        return
    if order.status not in UNSENT:
        credit_outside_refund(order, beyond, "")
    elif order.refunded == order.paid >= order.total - order.credited:  # all of a full payment
        with translation.override("ar"):
            reason = _("Refunded at the payment gateway")
        close_order(order, Status.CANCELLED, "", timezone.now(), reason=reason)
    else:  # only staff know which item it was for
        set_hold(order, Hold.REFUNDED)
    mail_merchant.enqueue(str(order.id), "refunded-outside", order.version)


def _record_dispute(order: Order, payment: Payment, dispute: str) -> None:
    payment.dispute = dispute
    payment.save(update_fields=["dispute"])
    if dispute == Payment.Dispute.WON:
        record(order, OrderEvent.DISPUTE_WON, "", method=payment.method)
        if order.hold == Hold.DISPUTED:
            set_hold(order, Hold.REFUNDED if order.due and order.refunded else "")
        return
    if dispute == Payment.Dispute.OPEN:
        record(order, OrderEvent.DISPUTED, "", amount=payment.amount, method=payment.method)
    if order.status in UNSENT:
        set_hold(order, Hold.DISPUTED)
    mail_merchant.enqueue(str(order.id), f"dispute-{dispute}", order.version)


def _take_back(order: Order, payment: Payment, amount: int, origin: Refund.Origin) -> None:
    """Record money that the gateway has returned, as far as the payment has any left.

    It has less left if it took the place of cash at the door that had been refunded by hand.
    """
    left = min(payment.amount - _sum_of(payment, *Refund.Origin), order.buyer_paid - order.refunded)
    if amount > left:
        _flag_double_refund(order, payment)
    if not (amount := min(amount, left)):
        return
    order.refunds.create(
        id=uuid7(now := timezone.now()),
        payment_id=payment.id,
        method=payment.method,
        origin=origin,
        amount=amount,
        state=Refund.State.DONE,
        created_at=now,
    )
    order.refunded += amount
    kind = OrderEvent.CHARGED_BACK if origin == Refund.Origin.DISPUTE else OrderEvent.REFUNDED
    record(order, kind, "", amount=amount, method=payment.method)


def _flag_double_refund(order: Order, payment: Payment) -> None:
    with translation.override("ar"):
        text = _(
            "The gateway has returned money that was also refunded by hand, so the customer has "
            "had more back than was paid. Its reference there: %(reference)s"
        ) % {"reference": payment.reference}
    if not order.events.filter(text=text).exists():
        flag(order, lambda: text)


def _match_refunds_by_hand(payment: Payment, unknown: int) -> int:
    """Staff who refund in the dashboard may record that by hand before the shop has read it.

    Returns the part of `unknown` that no such record explains.
    """
    for refund in _refunds(payment, Refund.Origin.STAFF, first=unknown):
        if refund.amount <= unknown:
            refund.origin, refund.method = Refund.Origin.GATEWAY, payment.method
            refund.save(update_fields=["origin", "method"])
            Order.objects.filter(pk=payment.order_id).update(summed_as=None)  # it has no event
            unknown -= refund.amount
    return unknown


def _undo_failed_refunds(order: Order, payment: Payment, missing: int) -> None:
    """A bank can reject a refund days after the gateway accepted it."""
    for refund in _refunds(payment, *_THROUGH_GATEWAY, first=missing):
        if refund.amount <= missing:
            refund.state = Refund.State.FAILED
            refund.save(update_fields=["state"])
            missing -= refund.amount
            order.refunded -= refund.amount
            record(order, OrderEvent.REFUND_FAILED, "", amount=refund.amount, method=refund.method)
            mail_merchant.enqueue(str(order.id), "refund-failed", order.version)


def _refunds(payment: Payment, *origins: Refund.Origin, first: int) -> list[Refund]:
    """Return a payment's completed refunds: those of the amount `first`, then newest first."""
    done = Refund.objects.filter(
        order_id=payment.order_id, payment_id=payment.id, state=Refund.State.DONE
    )
    newest = done.filter(origin__in=origins).order_by("-created_at")
    return sorted(newest, key=lambda refund: refund.amount != first)


def _sum_of(payment: Payment, *origins: Refund.Origin) -> int:
    return sum(refund.amount for refund in _refunds(payment, *origins, first=0))
