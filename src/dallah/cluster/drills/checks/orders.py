"""What buyers were told, against the orders and the stock that the shop has."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from dallah.cluster.drills.goods import GOODS
from dallah.cluster.drills.record import Audit, Outcome, Purchase


def compare(purchases: Sequence[Purchase], audit: Audit) -> dict[str, list[str]]:
    kept = defaultdict[str, list[dict[str, Any]]](list)
    for order in audit.orders:
        kept[order["note"]].append(order)
    lost, doubled, wrong = [], [], []
    for purchase in purchases:
        orders = kept.pop(purchase.reference, [])
        which = f"The order sent at {purchase.began:.1f} s"
        if len(orders) > 1:
            doubled.append(f"{which} exists {len(orders)} times.")
        elif purchase.outcome == Outcome.PLACED and not orders:
            lost.append(f"{which} was acknowledged, and does not exist.")
        elif purchase.outcome == Outcome.REFUSED and orders:
            wrong.append(f"{which} was refused, and exists.")
        elif orders and purchase.order_paths - {orders[0]["url"]}:
            wrong.append(f"{which} led its buyer to another page than its own.")
        elif orders and _units(orders) != purchase.lines:
            wrong.append(f"{which} asked for {purchase.lines}, and has {dict(_units(orders))}.")
    wrong += [f"Nobody sent order {orders[0]['number']}." for orders in kept.values()]
    return {
        "orders_lost": lost,
        "orders_doubled": doubled,
        "orders_wrong": wrong,
        "oversold": _oversold(audit),
    }


def _oversold(audit: Audit) -> list[str]:
    sold = _units(audit.orders)
    return [
        f"{good.sku} had {good.stock}, sold {sold[good.sku]} and has {audit.stock[good.sku]} left."
        for good in GOODS
        if sold[good.sku] > good.stock or sold[good.sku] + audit.stock[good.sku] != good.stock
    ]


def _units(orders: Sequence[dict[str, Any]]) -> Counter[str]:
    units = Counter[str]()
    for order in orders:
        units.update({line["sku"]: line["quantity"] for line in order["lines"]})
    return units
