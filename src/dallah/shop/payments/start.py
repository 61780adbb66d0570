"""Giving a buyer a gateway's page on which to pay what is due."""

import re
from datetime import timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dallah.infra.public_url import public_url
from dallah.infra.uuid7 import uuid7
from dallah.shop.orders.models import Order
from dallah.shop.orders.status import lock_order
from dallah.shop.payments.checking import FIRST_CHECK, due_by_card, retire, retire_stale
from dallah.shop.payments.gateways.base import Bill, HostedPage, NoAnswer
from dallah.shop.payments.methods import Method, payment_methods
from dallah.shop.payments.models import Attempt, Reference
from dallah.shop.payments.options import connect
from dallah.shop.refusal import Conflict
from dallah.shop.store.models import Store

PAGE_LIFE = timedelta(hours=2)
TIME_TO_PAY = timedelta(minutes=15)


class CannotPay(Conflict):
    code = "cannot_pay"


def card_offers(order: Order, store: Store) -> list[tuple[Method, str]]:
    """The gateways for what is due, each with its objection, and the order's own first."""
    if not (due := due_by_card(order)):
        return []
    cards = [method for method in payment_methods(store) if method.kind == "card"]
    cards.sort(key=lambda method: method.code != order.payment_method)
    return [(method, method.objection(due)) for method in cards]


def start_payment(order: Order, code: str, store: Store) -> Attempt:
    """The order's open page, or else a new one. Raises `CannotPay` and `GatewayError`.

    A page is recorded before anyone learns its address. So one that a crash or a time-out
    leaves unrecorded cannot be paid, and expires by itself.
    """
    with transaction.atomic():
        order = lock_order(order.id)
        if not any(m.code == code and not why for m, why in card_offers(order, store)):
            raise CannotPay(_("This way to pay is not available."))
        if attempt := _reuse(order, code):
            return attempt
    attempt_id = uuid7(now := timezone.now())
    bill = Bill(
        key=str(attempt_id),
        amount=order.due,
        currency=order.currency,
        description=_description(order, store),
        return_url=f"{public_url()}/payments/return/{order.id}/{attempt_id}",
        expires_at=now + PAGE_LIFE,
    )
    page = connect(code, in_request=True).open_page(bill)
    if not re.fullmatch("https?://[!-~]+", page.url):
        raise NoAnswer(f"{code} gave no address for its page.")
    if attempt := _keep(order.id, attempt_id, code, bill, page):
        return attempt
    raise CannotPay(_("The order has changed since you opened it. Check it and try again."))


def _keep(
    order_id: UUID, attempt_id: UUID, code: str, bill: Bill, page: HostedPage
) -> Attempt | None:
    """Meanwhile the order may have changed, or another tab may have opened a page first."""
    with transaction.atomic():
        order, now = lock_order(order_id), timezone.now()
        twin = _reuse(order, code)
        attempt = order.attempts.create(
            id=attempt_id,
            gateway=code,
            reference=page.reference,
            url=page.url,
            amount=bill.amount,
            created_at=now,
            shown_at=now,
            expires_at=bill.expires_at,
            check_at=now + FIRST_CHECK,
        )
        Reference.objects.create(
            gateway=code, reference=page.reference, order_id=order_id, attempt_id=attempt_id
        )
        if twin or bill.amount != due_by_card(order):
            retire(order.attempts.filter(id=attempt_id))
            return twin
        retire(order.attempts.exclude(id=attempt_id))
        return attempt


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


def _description(order: Order, store: Store) -> str:
    with translation.override(order.language):
        number = _("Order %(number)s") % {"number": order.number}
        return f"{number} · {store.label}"
