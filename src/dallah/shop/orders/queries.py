"""Orders in plain SQL: for the buyer's page, for mail, and for `dallah check`."""

# ruff: noqa: S608 (only a constant goes into the statements)

import json
from uuid import UUID

from dallah.infra.database.rows import Columns, find
from dallah.infra.database.sql import fetch_all, json_rows
from dallah.shop.orders.models import FIRST_NUMBER, Order, OrderEvent, OrderLine

_ORDER = Columns(Order, "o")
_LINE = Columns(OrderLine, "line", in_json=True)
# The id is given twice, so that the planner picks one partition or shard of each table.
_ORDER_WITH_LINES = f"""SELECT {_ORDER.sql},
    (SELECT {json_rows(_LINE.sql)} FROM orders_orderline line WHERE line.order_id = %s)
    FROM orders_order o WHERE o.id = %s"""
_EVENT = Columns(OrderEvent, "event", only=("kind", "amount", "method", "text"))
# These use unions, since Citus cannot correlate a coordinator's table with a sharded one.
_UNITS_AGAINST_MOVES = """
SELECT max(number), sum(units), sum(moved) FROM (
    SELECT id, number, 0 AS units, 0 AS moved FROM orders_order
    UNION ALL SELECT order_id, NULL, quantity, 0 FROM orders_orderline WHERE took_stock
    UNION ALL SELECT order_id, NULL, 0, delta FROM catalog_stockmove WHERE reason = 'order'
) AS parts GROUP BY id HAVING max(number) IS NOT NULL AND sum(units) <> -sum(moved) ORDER BY 1
"""
_ORDERS_AGAINST_KEYS = f"""
SELECT number, given FROM (
    SELECT id, max(number) AS number, max(given) AS given FROM (
        SELECT id, number, NULL AS given FROM orders_order
        UNION ALL SELECT order_id, NULL, id + {FIRST_NUMBER - 1} FROM orders_orderkey
    ) AS parts GROUP BY id
) AS pairs
WHERE given IS NULL OR number <> given OR number IS NULL AND NOT EXISTS (
    SELECT 1 FROM orders_archivedmonth WHERE first_id <= pairs.id AND pairs.id < end_id
) ORDER BY id
"""


def find_order(order_id: UUID) -> Order | None:
    return find(Order, order_id)


def find_order_with_lines(order_id: UUID) -> tuple[Order, list[OrderLine]] | None:
    for row in fetch_all(_ORDER_WITH_LINES, [order_id.hex] * 2, prepare=True):
        order = _ORDER.of(row)
        lines = [_LINE.of(each, order=order) for each in json.loads(row[-1])]
        return order, sorted(lines, key=lambda line: line.position)
    return None


def lines_of(order: Order) -> list[OrderLine]:
    return _LINE.where("order_id = %s ORDER BY position", [order.id.hex], order=order)


def event_facts(order: Order, position: int) -> tuple[str, int | None, str, str]:
    """Return the kind, amount, method and text of one event on the order's timeline."""
    (event,) = _EVENT.where("order_id = %s AND position = %s", [order.id.hex, position])
    return event.kind, event.amount, event.method, event.text


def orders_with_wrong_stock() -> list[tuple[int, int, int]]:
    """Return an order's number, its counted units and its stock moves, wherever they differ."""
    return fetch_all(_UNITS_AGAINST_MOVES)


def orders_with_wrong_numbers() -> list[tuple[int | None, int | None]]:
    """Return an order's number and the one that its key gave, wherever they differ."""
    return fetch_all(_ORDERS_AGAINST_KEYS)
