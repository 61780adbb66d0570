"""What every checkout reads of the shop's settings, in plain SQL."""

# ruff: noqa: S608 (only column names go into the statements)

from typing import NamedTuple

from django.db import connection

from dallah.infra.database.locks import lock_number
from dallah.infra.database.reading import Columns, rows
from dallah.shop.payments.methods import Method, methods_among
from dallah.shop.payments.models import Option
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.pricing.queries import RATE
from dallah.shop.store.editing import STORE_LOCK
from dallah.shop.store.models import Store

_STORE = Columns(Store, "store", after=RATE)
_OPTION = Columns(Option, "pay", after=_STORE)
# Three short lists in one statement: each row of the answer belongs to one of them.
_SETTINGS = f"""SELECT {_OPTION.sql} FROM (VALUES (1), (2), (3)) part
    LEFT JOIN store_store store ON part.column1 = 1
    LEFT JOIN pricing_shippingrate rate ON part.column1 = 2 AND rate.is_active
    LEFT JOIN payments_option pay ON part.column1 = 3 AND pay.enabled"""


class Selling(NamedTuple):
    """How the shop sells."""

    store: Store
    rates: list[ShippingRate]
    methods: list[Method]


def selling() -> Selling:
    found = rows(_SETTINGS, often=True)
    store = next(filter(None, map(_STORE.if_joined, found)), None) or Store()
    rates = list(filter(None, map(RATE.if_joined, found)))
    options = list(filter(None, map(_OPTION.if_joined, found)))
    rates.sort(key=lambda rate: (rate.position, rate.pk))
    return Selling(store, rates, methods_among(options, store))


def held_selling(order_key: str) -> Selling:
    """As `held_store`, and waits for any other transaction that is ordering under this key."""
    if connection.vendor == "postgresql":
        numbers = [lock_number(STORE_LOCK), lock_number(f"order-key:{order_key}")]
        sql = "SELECT pg_advisory_xact_lock_shared(%s), pg_advisory_xact_lock(%s)"
        rows(sql, numbers, often=True)
    return selling()


def is_blocked(phone: str) -> bool:
    return bool(rows("SELECT 1 FROM orders_blockedphone WHERE phone = %s", [phone], often=True))
