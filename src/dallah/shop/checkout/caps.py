"""What keeps a script, or a buyer who never takes delivery, from holding the stock."""

from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.rate_limit import RateLimit
from dallah.infra.settings import settings
from dallah.shop.checkout.queries import is_blocked
from dallah.shop.checkout.terms import PaymentUnavailable
from dallah.shop.orders.models import UNCONFIRMED, Order
from dallah.shop.payments.methods import Method
from dallah.shop.refusal import Conflict

MAX_UNCONFIRMED = 5  # for one phone
UNCONFIRMED_FOR = timedelta(days=7)  # older ones no longer count against the buyer
ORDERS_BY_ADDRESS = RateLimit("orders", 60, seconds=3600)


class TooManyOrders(Conflict):
    code = "too_many_orders"


def check_phone(phone: str, method: Method, now: datetime) -> None:
    if method.kind == "cod" and is_blocked(phone):
        raise PaymentUnavailable(
            _("Cash on delivery is not available for this phone number."), field="payment"
        )
    if not settings().rate_limits:
        return
    lock(f"phone:{phone}")
    waiting = Order.objects.filter(
        phone=phone, status__in=UNCONFIRMED, created_at__gt=now - UNCONFIRMED_FOR
    )
    if waiting.count() >= MAX_UNCONFIRMED:
        raise TooManyOrders(
            _(
                "This phone number has several orders waiting to be confirmed. "
                "You can order again once the shop has confirmed them."
            )
        )
