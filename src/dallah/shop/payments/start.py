"""Opens a gateway's hosted payment page for the amount that is due."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.expressions import ExistsForEach
from dallah.infra.uuid7 import uuid7
from dallah.shop.orders.models import Order
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.cash_fee import due_by_card
from dallah.shop.payments.checking import (
    FIRST_CHECK,
    TIME_TO_PAY,
    check_attempt,
    mark_as_checking,
    retire,
    retire_stale,
)
from dallah.shop.payments.gateways.base import (
    Gateway,
    GatewayError,
    HostedPage,
    NoAnswer,
    PaymentRequest,
)
from dallah.shop.payments.methods import Method, payment_methods
from dallah.shop.payments.models import Attempt, Reference
from dallah.shop.payments.options import calling, connect
from dallah.shop.payments.payment_request import payment_request
from dallah.shop.refusal import Conflict
from dallah.shop.store.models import Store


class CannotPay(Conflict):
    code = "cannot_pay"


class PaymentUnderWay(CannotPay):
    """An earlier try may have taken the money, so another could take it twice."""


class CardOffers(NamedTuple):
    amount: int  # what a card would be charged
    methods: list[tuple[Method, str]]  # the order's own first, each with why it is unavailable


def has_money_at_gateway() -> Exists:
    """True for an order with a card charge, even one that is pending or was only flagged."""
    attempts = Attempt.objects.filter(order=OuterRef("pk"), state__in=Attempt.WITH_MONEY)
    return ExistsForEach(attempts)


def payment_in_doubt(order: Order) -> str:
    """Why the buyer must not pay again: `checking`, `pending` or `doubtful`; else empty."""
    states = set(order.attempts.values_list("state", flat=True))
    if Attempt.State.CHARGED in states and not order.paid:
        return "doubtful"  # the gateway took money that the shop could not accept
    return next((s for s in (Attempt.State.PENDING, Attempt.State.CHECKING) if s in states), "")


def card_offers(order: Order, methods: Sequence[Method]) -> CardOffers:
    cards = [method for method in methods if method.kind == "card" and order.due]
    if not (cards and (due := due_by_card(order))):
        return CardOffers(0, [])
    cards.sort(key=lambda method: method.code != order.payment_method)
    country = order.country_code
    return CardOffers(due, [(m, m.refused_in(country) or m.unavailable_reason(due)) for m in cards])


def start_payment(order: Order, code: str, store: Store) -> Attempt:
    """The order's open page, or else a new one. Raises `CannotPay` and `GatewayError`.

    An order has one page at a time that can take money: a new one is opened only after the
    gateway has confirmed that each earlier one is closed and unpaid.

    A page is recorded before anyone learns its address. So one that a crash or a time-out
    leaves unrecorded cannot be paid, and expires by itself.
    """
    with transaction.atomic():
        order = _lock_payable(order.id, code, store)
        if attempt := _reuse(order, code):
            return attempt
        earlier = list(payable_pages(order))
    if earlier:
        _close_pages(earlier)
        with transaction.atomic():
            order = _lock_payable(order.id, code, store)
    attempt_id = uuid7(now := timezone.now())
    gateway = connect(code, in_request=True)
    request = payment_request(gateway, order, store, attempt_id, now)
    page = open_page(gateway, request)
    if attempt := _keep(order.id, attempt_id, code, request, page):
        return attempt
    raise CannotPay(_("The order has changed since you opened it. Check it and try again."))


def open_page(gateway: Gateway, request: PaymentRequest) -> HostedPage:
    with calling(gateway.code):
        page = gateway.open_page(request)
    if not re.fullmatch("https?://[!-~]+", page.url):
        raise NoAnswer(f"{gateway.code} gave no address for its page.")
    return page


def _keep(
    order_id: UUID, attempt_id: UUID, code: str, request: PaymentRequest, page: HostedPage
) -> Attempt | None:
    """Store a new page, and retire it if the order changed or another tab opened one first."""
    with transaction.atomic():
        order, now = lock_order(order_id), timezone.now()
        twin = _reuse(order, code)
        is_stale = request.amount != due_by_card(order) or payment_in_doubt(order)
        is_second = payable_pages(order).exists()
        attempt = order.attempts.create(
            id=attempt_id,
            gateway=code,
            reference=page.reference,
            url=page.url,
            amount=request.amount,
            created_at=now,
            shown_at=now,
            expires_at=request.expires_at,
            check_at=now + FIRST_CHECK,
        )
        Reference.objects.create(
            gateway=code, reference=page.reference, order_id=order_id, attempt_id=attempt_id
        )
        if is_stale or is_second:
            retire(order.attempts.filter(id=attempt_id))
            return twin
        return attempt


def _lock_payable(order_id: UUID, code: str, store: Store) -> Order:
    order = lock_order(order_id)
    offered = card_offers(order, payment_methods(store)).methods
    if not any(m.code == code and not why for m, why in offered):
        raise CannotPay(_("This way to pay is not available."))
    if payment_in_doubt(order):
        raise _under_way()
    return order


def payable_pages(order: Order) -> QuerySet[Attempt]:
    """Return the pages that may still take money. An expired page counts as closed."""
    recent = timezone.now() - TIME_TO_PAY
    return order.attempts.filter(state__in=Attempt.LIVE, expires_at__gt=recent)


def close_payment_pages(order: Order) -> None:
    """Close the order's pages at the gateway, and record any payment that they took.

    Call it outside a transaction, and `check_no_payment_under_way` once the order is locked.
    """
    _close_pages(list(payable_pages(order)))


def check_no_payment_under_way(order: Order) -> None:
    if payment_in_doubt(order) or payable_pages(order).exists():
        raise _under_way()


def _close_pages(attempts: list[Attempt]) -> None:
    for attempt in attempts:
        try:
            closed = check_attempt(attempt.order_id, attempt.id, in_request=True, close=True)
        except GatewayError:
            mark_as_checking(attempt)
            raise _under_way() from None
        if closed.state in Attempt.LIVE:
            raise _under_way()


def _under_way() -> PaymentUnderWay:
    return PaymentUnderWay(_("An earlier payment for this order is still being checked."))


def _reuse(order: Order, code: str) -> Attempt | None:
    retire_stale(order)
    now = timezone.now()
    attempt = order.attempts.filter(
        gateway=code, state=Attempt.State.OPEN, expires_at__gt=now + TIME_TO_PAY
    ).first()
    if attempt:
        attempt.shown_at = now
        attempt.check_at = min(attempt.check_at or now, now + FIRST_CHECK)
        attempt.save(update_fields=["shown_at", "check_at"])
    return attempt
