"""How long an old price was still shown, or charged, after its change had been answered."""

from collections.abc import Iterator, Sequence
from typing import Any

from dallah.cluster.drills.goods import whole
from dallah.cluster.drills.record import PriceChange, Record, Sighting

# With a healthy cache the bound is nil: the very next request sees the change.
FROM_THE_LOG_SECONDS = 2  # a purge failed, so instances learn of it from the purge log
THROUGH_A_CDN_SECONDS = 5  # its purge is a job


def stale(record: Record, orders: Sequence[dict[str, Any]]) -> list[str]:
    found = []
    for seen in record.sightings:
        for change in _missed(seen, record):
            if (age := seen.asked - change.answered) > (bound := _bound(seen, change, record)):
                found.append(
                    f"At {seen.asked:.1f} s, {seen.sku} showed a price that had been replaced "
                    f"{age:.2f} s before; the bound is {bound} s."
                )
                break
    began = {purchase.reference: purchase.began for purchase in record.purchases}
    for order in orders:
        for line in order["lines"]:
            charged = Sighting(line["sku"], whole(line["unit_price"]), began.get(order["note"], 0))
            if any(_missed(charged, record)):
                found.append(f"Order {order['number']} was charged an old price for {charged.sku}.")
    return found


def stalest(record: Record) -> float:
    ages = (s.asked - change.answered for s in record.sightings for change in _missed(s, record))
    return max(ages, default=0)


def _missed(seen: Sighting, record: Record) -> Iterator[PriceChange]:
    for change in record.price_changes:
        if change.sku == seen.sku and change.price > seen.price and change.answered < seen.asked:
            yield change


def _bound(seen: Sighting, change: PriceChange, record: Record) -> int:
    if seen.by_cdn:
        return THROUGH_A_CDN_SECONDS
    # The first try of a resent change may have committed, and died before its purge.
    return FROM_THE_LOG_SECONDS if change.was_resent or seen.asked >= record.cache_broke_at else 0
