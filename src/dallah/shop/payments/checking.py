"""Fetches the status of hosted payment pages, and closes those that are out of date.

The buyer's redirect, a webhook and the poll all lead to `check_attempt`, which trusts only the
gateway's API.
"""

import logging
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_tasks import task

from dallah.shop.orders.events import record
from dallah.shop.orders.models import UNSENT, Hold, Order, OrderEvent
from dallah.shop.orders.status import lock_order, set_hold
from dallah.shop.payments.authorisations import capture_if_sent, settle_authorisation
from dallah.shop.payments.cash_fee import due_by_card
from dallah.shop.payments.gateways.base import (
    Charge,
    Declined,
    Gateway,
    GatewayError,
    HostedPage,
    PageStatus,
)
from dallah.shop.payments.models import Attempt, Refund
from dallah.shop.payments.options import QUEUE, calling, connect
from dallah.shop.payments.queries import has_open_attempt
from dallah.shop.payments.reconcile import reconcile
from dallah.shop.payments.record_charge import claim, flag

log = logging.getLogger(__name__)

FIRST_CHECK = timedelta(minutes=1)
TIME_TO_PAY = timedelta(minutes=15)
# How long the poll goes on after a page has expired. A bank can finish a payment on a closed page,
# a bank debit takes weeks to fail, and a card payment can be disputed for months.
WATCH = timedelta(days=3)
WATCH_PENDING = timedelta(days=30)
WATCH_CHARGED = timedelta(days=180)
UNSENT_CHECK = timedelta(minutes=30)  # the longest wait between polls while a parcel could leave
RAREST_CHECK = timedelta(days=14)
POLL_AT_ONCE = 200

_RefundStates = dict[UUID, str]


def retire_stale(order: Order) -> None:
    """Close a locked order's payment pages whose amount is no longer what is due."""
    if has_open_attempt(order):
        retire(order.attempts.exclude(amount=due_by_card(order)))


def retire(attempts: QuerySet[Attempt]) -> None:
    """Stop offering these pages of a locked order, and enqueue closing them at the gateway."""
    for attempt in attempts.filter(state=Attempt.State.OPEN):
        attempt.state, attempt.check_at = Attempt.State.CLOSING, timezone.now() + FIRST_CHECK
        attempt.save(update_fields=["state", "check_at"])
        check_payment.enqueue(str(attempt.order_id), str(attempt.id))


def check_attempt(
    order_id: UUID, attempt_id: UUID, *, in_request: bool = False, close: bool = False
) -> Attempt:
    """Fetch a payment page's status and record its charges. Raises `GatewayError`.

    It is idempotent and safe to call concurrently. With `close`, a page that is still open is
    closed first, as a job does for a retired page.
    """
    attempt = Attempt.objects.get(order_id=order_id, id=attempt_id)
    refunds_before = _refund_states(order_id)
    gateway = connect(attempt.gateway, in_request=in_request)
    close = close or (attempt.state == Attempt.State.CLOSING and not in_request)
    with calling(attempt.gateway):
        report = settle_authorisation(gateway, attempt, _fetch(gateway, attempt, close=close))
    with transaction.atomic():
        order = lock_order(order_id)
        attempt.refresh_from_db()
        _apply(order, attempt, report)
        retire_stale(order)
    for charge in report.charges:
        # Each in a transaction of its own, since a cancellation locks stock, which no
        # transaction may do after it has taken an invoice number.
        refunds_before = _reconcile(attempt, charge, refunds_before)
    if report.authorisation and report.charges and not in_request:
        with calling(attempt.gateway):
            capture_if_sent(gateway, attempt, report.authorisation)
    attempt.is_ineligible = report.is_ineligible
    return attempt


def _fetch(gateway: Gateway, attempt: Attempt, *, close: bool) -> PageStatus:
    report = gateway.report(attempt.reference)
    if close and report.is_open and not report.is_pending:
        with suppress(Declined):  # it has just been paid, or has expired
            gateway.withdraw_page(HostedPage(attempt.reference, attempt.url))
        report = gateway.report(attempt.reference)
    has_ended = close or timezone.now() > attempt.expires_at + TIME_TO_PAY
    return report._replace(is_open=False) if has_ended and not gateway.reports_closing else report


def mark_as_checking(attempt: Attempt) -> None:
    """Record that the buyer has returned from this page while the gateway is unreachable."""
    with transaction.atomic():
        lock_order(attempt.order_id)
        still_open = Attempt.objects.filter(pk=attempt.pk, state=Attempt.State.OPEN)
        still_open.update(state=Attempt.State.CHECKING, check_at=timezone.now() + FIRST_CHECK)


def _apply(order: Order, attempt: Attempt, report: PageStatus) -> None:
    """Record the page's charges on its locked order, and store the page's state."""
    was_pending = attempt.state == Attempt.State.PENDING
    # A charge that was fully refunded before the shop saw it is not a payment.
    standing = [charge for charge in report.charges if charge.refunded < charge.amount]
    for charge in standing:
        claim(order, attempt, charge)
    claimed = order.payments.filter(reference__in=[each.reference for each in report.charges])
    if standing or claimed.exists():
        if attempt.state != Attempt.State.CHARGED:
            attempt.state, attempt.check_at = Attempt.State.CHARGED, timezone.now() + UNSENT_CHECK
    elif attempt.state == Attempt.State.CHARGED and not report.charges:
        return  # this report is older than the one that showed the charge
    elif report.is_pending:
        attempt.state = Attempt.State.PENDING
    elif not report.is_open:
        attempt.state = Attempt.State.CLOSED
    elif attempt.state in (Attempt.State.CHECKING, Attempt.State.PENDING):
        attempt.state = Attempt.State.OPEN
    attempt.save(update_fields=["state", "check_at"])
    if was_pending != (attempt.state == Attempt.State.PENDING):
        _record_pending(order, attempt)


def _record_pending(order: Order, attempt: Attempt) -> None:
    """Record that a delayed payment has just started, cleared or failed."""
    note = partial(record, order, actor="", amount=attempt.amount, method=attempt.gateway)
    if attempt.state == Attempt.State.PENDING:
        note(OrderEvent.PAYMENT_PENDING)
        if order.is_cod and order.status in UNSENT and not order.hold:
            set_hold(order, Hold.PAYING)  # or a courier would collect the money as well
        return
    if attempt.state != Attempt.State.CHARGED:
        note(OrderEvent.PAYMENT_FAILED, notify_buyer=bool(order.due))
    if order.hold == Hold.PAYING:
        set_hold(order, "")


def _reconcile(attempt: Attempt, charge: Charge, before: _RefundStates) -> _RefundStates:
    """Reconcile a charge, unless a refund has changed since the gateway's totals were read."""
    with transaction.atomic():
        order = lock_order(attempt.order_id)
        now = _refund_states(order.id)
        if now != before or Refund.State.PENDING in now.values():
            Attempt.objects.filter(pk=attempt.pk).update(check_at=timezone.now() + FIRST_CHECK)
            return before
        paid = order.payments.filter(method=attempt.gateway, reference=charge.reference)
        if payment := paid.first():
            reconcile(order, payment, charge)
            retire_stale(order)
        return _refund_states(order.id)


def _refund_states(order_id: UUID) -> _RefundStates:
    return dict(Refund.objects.filter(order_id=order_id).values_list("id", "state"))


@task()
def poll_payments() -> None:
    """Enqueue the checks that are due. Unpaid pages come before those watched only for refunds."""
    now = timezone.now()
    due = Attempt.objects.filter(check_at__lte=now).select_related("order")
    due = due.alias(is_charged=Q(state=Attempt.State.CHARGED)).order_by("is_charged", "check_at")
    for attempt in due[:POLL_AT_ONCE]:
        with transaction.atomic():
            same = Attempt.objects.filter(pk=attempt.pk, check_at=attempt.check_at)
            if same.update(check_at=_next_check(attempt, now)):
                check_payment.enqueue(str(attempt.order_id), str(attempt.id))


@task(queue_name=QUEUE)
def check_payment(order_id: str, attempt_id: str) -> None:
    """Check one page. The next poll retries a failure; after the last, the merchant is told."""
    try:
        check_attempt(UUID(order_id), UUID(attempt_id))
    except GatewayError as error:
        log.warning("A payment of order %s could not be checked: %s", order_id, error)
    undecided = Attempt.objects.filter(
        order_id=order_id,
        id=attempt_id,
        state__in=(*Attempt.LIVE, Attempt.State.PENDING),
        check_at=None,
    )
    if undecided.exists():
        with transaction.atomic():
            order = lock_order(UUID(order_id))
            if undecided.update(state=Attempt.State.CLOSED):
                text = _("The gateway never said whether this order was paid. Check it there.")
                flag(order, lambda: str(text))


def _next_check(attempt: Attempt, now: datetime) -> datetime | None:
    """Return the next poll's time: soon while payment or shipping is likely, then backing off."""
    is_charged = attempt.state == Attempt.State.CHARGED
    is_pending = attempt.state == Attempt.State.PENDING
    watch = WATCH_CHARGED if is_charged else WATCH_PENDING if is_pending else WATCH
    if now > attempt.expires_at + watch:
        return None
    age = now - attempt.shown_at
    if is_charged and attempt.order.status in UNSENT:
        return now + UNSENT_CHECK
    if is_charged:
        return now + min(max(UNSENT_CHECK, age), RAREST_CHECK)
    return now + max(FIRST_CHECK, age if attempt.state == Attempt.State.CLOSED else age / 4)
