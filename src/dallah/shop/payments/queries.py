"""Payments in plain SQL, for an order's page and for each step of an order."""

from dallah.infra.database.rows import Columns
from dallah.infra.database.sql import fetch_all
from dallah.shop.orders.models import Order
from dallah.shop.payments.models import Attempt, Option

_OPTION = Columns(Option, "pay")


def enabled_options() -> list[Option]:
    return _OPTION.where("enabled")


def has_open_attempt(order: Order) -> bool:
    sql = "SELECT 1 FROM payments_attempt WHERE order_id = %s AND state = %s"
    return bool(fetch_all(sql, [order.id.hex, Attempt.State.OPEN.value], prepare=True))
