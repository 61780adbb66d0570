"""Logging what staff do to an order, without copying anything about its buyer."""

from collections.abc import Iterable

from dallah.infra.database.rows import find
from dallah.shop.accounts import log
from dallah.shop.accounts.log_values import Hidden, Value, bilingual, money
from dallah.shop.orders.models import Order


def log_order(
    order: Order, code: str, amount: int | None = None, more: Iterable[log.Change] = ()
) -> None:
    """Log an action on a locked order, with the changes that are about to be saved."""
    if not log.current_actor():
        return
    stored = None if order._state.adding else find(Order, order.pk)
    changes = log.changes_between(_values(stored) if stored else {}, _values(order))
    values = {} if amount is None else {"amount": money(amount, order.currency)}
    log.record(code, order, [*changes, *more], **values)


def _values(order: Order) -> dict[str, Value | Hidden]:
    buyer = (order.name, order.phone, order.email, order.address_lines, order.note)
    return {
        "order.status": str(order.status),
        "order.total": money(order.total, order.currency),
        "order.paid": money(order.paid, order.currency),
        "order.refunded": money(order.refunded, order.currency),
        "order.payment_method": bilingual(order.payment_name, order.payment_name_en),
        "order.shipping_name": bilingual(order.shipping_name, order.shipping_name_en),
        "order.coupon_code": order.coupon_code,
        "order.carrier": order.carrier,
        "order.tracking_number": Hidden(order.tracking_number),  # it leads to the address
        "order.buyer": Hidden(buyer),
        "order.business": Hidden(order.business),
    }
