"""The checkout's hand-written SQL: the shop's settings, and the buyer's other orders."""

# ruff: noqa: S608 (only column names and fixed fragments go into the statements)

from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from dallah.infra.database.rows import Columns, db_value
from dallah.infra.database.sql import fetch_all
from dallah.shop.cart.queries import CART_COLUMNS, cart_and_items, item_joins
from dallah.shop.catalog.line_items import LineItem
from dallah.shop.orders.models import Order, OrderKey
from dallah.shop.payments.methods import Method, methods_among
from dallah.shop.payments.models import Option
from dallah.shop.pricing.models import ShippingRate
from dallah.shop.pricing.queries import RATE
from dallah.shop.store.models import Store
from dallah.shop.webhooks.queries import HAS_ENABLED_ENDPOINTS

# The shop's look and contact details, which no price or rule depends on.
_NOT_NEEDED = (
    *("tagline", "tagline_en", "about", "about_en", "banner", "logo", "colour", "second_colour"),
    *("uses_second_colour", "look", "font", "shows_name", "email", "phone", "whatsapp"),
    *("registration_number", "business_center_number", "seller_address", "seller_street"),
    *("seller_building_number", "seller_district", "seller_city", "seller_postal_code"),
    *("reviews_enabled", "asks_for_reviews", "asks_for_reviews_since"),
)
_STORE = Columns(Store, "store", after=RATE, without=_NOT_NEEDED)
_OPTION = Columns(Option, "pay", after=_STORE)
_KEY = Columns(OrderKey, "used", after=_OPTION)
# Loads three small tables in one statement. Each result row belongs to one of them.
_TABLES = """(VALUES (1), (2), (3)) part
    LEFT JOIN store_store store ON part.column1 = 1
    LEFT JOIN pricing_shippingrate rate ON part.column1 = 2 AND rate.is_active
    LEFT JOIN payments_option pay ON part.column1 = 3 AND pay.enabled"""
_CONFIG = f"SELECT {_OPTION.sql} FROM {_TABLES}"
_ORDER_COLUMNS = f"{_KEY.sql}, {HAS_ENABLED_ENDPOINTS}"
_ORDER_TABLES = f"""{_TABLES}
    LEFT JOIN orders_orderkey used ON part.column1 = 1 AND used.idempotency_key = %s"""
_FOR_ORDER = f"SELECT {_ORDER_COLUMNS} FROM {_ORDER_TABLES}"
_CART_AT = _KEY.span.stop + 2
# Whether an order is a hold: see `holds`. The status is in a CASE so that no planner prefers the
# index on it, which covers every waiting order, to the index on the network.
IS_HOLD = """(orders_order.paid = 0 AND CASE
    WHEN orders_order.status IN ('pending', 'awaiting_payment') THEN TRUE
    WHEN orders_order.status = 'confirmed' THEN EXISTS (
        SELECT 1 FROM orders_orderevent e
        WHERE e.order_id = orders_order.id AND e.kind = 'confirmed' AND e.actor IN ('', 'customer'))
    ELSE FALSE END)"""
# Three answers in one statement.
_HISTORY = f"""SELECT 'blocked', '', count(*) FROM orders_blockedphone WHERE phone = %s
    UNION ALL SELECT 'unconfirmed', '', count(*) FROM orders_order
        WHERE phone = %s AND status IN ('pending', 'awaiting_payment') AND created_at > %s
    UNION ALL SELECT 'hold', address_hash, (
            SELECT coalesce(sum(quantity), 0) FROM orders_orderline line
            WHERE line.order_id = orders_order.id AND took_stock)
        FROM orders_order WHERE network_hash = %s AND {IS_HOLD}"""
_UNITS_ON_SALE = """SELECT coalesce(sum(CASE WHEN quantity < %s THEN quantity ELSE %s END), 0)
    FROM (SELECT quantity FROM catalog_stockitem item WHERE quantity > 0 AND EXISTS (
        SELECT 1 FROM catalog_variant v JOIN catalog_product p ON p.id = v.product_id
        WHERE v.stock_id = item.id AND p.status = 'published')
    LIMIT %s) items"""


class CheckoutConfig(NamedTuple):
    """The shop's settings, shipping rates and payment methods, loaded in one query."""

    store: Store
    rates: list[ShippingRate]
    methods: list[Method]


class OrderInputs(NamedTuple):
    """What an order's transaction reads first."""

    config: CheckoutConfig
    used_key: OrderKey | None  # the stored row of an idempotency key that has made an order
    cart_items: list[LineItem]
    has_webhooks: bool


class HeldUnits(NamedTuple):
    """The units of tracked stock that one unconfirmed order holds. See `holds`."""

    address_hash: str
    units: int


class BuyerHistory(NamedTuple):
    is_blocked: bool
    unconfirmed_orders: int  # of the phone
    holds: list[HeldUnits]  # of the network


def load_checkout_config() -> CheckoutConfig:
    return _config(fetch_all(_CONFIG, prepare=True))


def read_for_order(key_digest: str, cart_token: str = "") -> OrderInputs:
    """Read in one statement all that an order needs before it is priced.

    Take the order's locks first, in a statement of their own, so that this one sees what their
    last holders wrote.
    """
    if cart_token:
        rows = fetch_all(_for_order_with_cart(), [key_digest, cart_token], prepare=True)
        items = cart_and_items([row[_CART_AT:] for row in rows if row[_CART_AT - 1]])[1]
    else:
        rows, items = fetch_all(_FOR_ORDER, [key_digest], prepare=True), []
    used_key = next(filter(None, map(_KEY.if_joined, rows)), None)
    return OrderInputs(_config(rows), used_key, items, has_webhooks=bool(rows[0][_KEY.span.stop]))


@cache
def _for_order_with_cart() -> str:
    return f"""SELECT {_ORDER_COLUMNS}, c.token IS NOT NULL, {CART_COLUMNS} FROM {_ORDER_TABLES}
        LEFT JOIN cart_cart c ON part.column1 = 1 AND c.token = %s {item_joins()}"""


def _config(found: list[Any]) -> CheckoutConfig:
    store = next(filter(None, map(_STORE.if_joined, found)), None) or Store()
    rates = list(filter(None, map(RATE.if_joined, found)))
    options = list(filter(None, map(_OPTION.if_joined, found)))
    rates.sort(key=lambda rate: (rate.position, rate.pk))
    return CheckoutConfig(store, rates, methods_among(options, store))


def is_blocked(phone: str) -> bool:
    return bool(
        fetch_all("SELECT 1 FROM orders_blockedphone WHERE phone = %s", [phone], prepare=True)
    )


def has_imported_order(phone: str) -> bool:
    """Whether the phone bought from the shop on the platform that it moved from."""
    sql = "SELECT 1 FROM customers_pastorder WHERE phone = %s AND status <> 'cancelled' LIMIT 1"
    return bool(fetch_all(sql, [phone]))


def buyer_history(phone: str, network_hash: str | None, *, since: datetime) -> BuyerHistory:
    parameters = [phone, phone, db_value(Order, "created_at", since), network_hash]
    found = fetch_all(_HISTORY, parameters, prepare=True)
    counts = {kind: count for kind, _address, count in found}
    holds = [HeldUnits(address, units) for kind, address, units in found if kind == "hold"]
    return BuyerHistory(bool(counts["blocked"]), counts["unconfirmed"], holds)


def units_on_sale(*, enough: int, most_of_an_item: int) -> int:
    """Sum the tracked stock of published products. It may stop early once past `enough`."""
    return int(fetch_all(_UNITS_ON_SALE, [most_of_an_item, most_of_an_item, enough])[0][0])
