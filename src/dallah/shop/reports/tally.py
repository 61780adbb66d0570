"""Adds facts up in memory, and lays the result out as the rows of `SumRow`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from operator import add, neg
from typing import Any, TypeVar

from dallah.shop.reports.facts import Fact, Kind

K = TypeVar("K")
Key = tuple[Any, ...]
Amounts = tuple[int, ...]

RECENT = "recent"  # the step of the best sellers, which have one row for all their days
RECENT_DAYS = 30
# Profit is summed apart for each grouping, by these parts of its key. Each begins with the source.
PROFIT_BY = {
    "profit_by_source": (0,),
    "profit_by_campaign": (0, 1),
    "profit_by_coupon": (0, 2),
    "profit_by_city": (0, 4, 3),
}

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def add_to(sums: dict[K, Amounts], key: K, amounts: Iterable[int]) -> None:
    known = sums.get(key)
    sums[key] = tuple(map(add, known, amounts) if known else amounts)


def seller_key(variant_id: int) -> str:
    """The id is padded, so that the keys sort as the ids do."""
    return f'["{variant_id:019}"]'


class Tally:
    def __init__(self) -> None:
        self._sums: defaultdict[str, dict[tuple[str, Key], Amounts]] = defaultdict(dict)

    def add(self, facts: Iterable[Fact], *, with_sellers: bool = True) -> None:
        for kind, day, key, amounts in facts:
            if with_sellers or kind != Kind.SELLERS:
                add_to(self._sums[kind], (day, tuple(key)), amounts)

    def subtract(self, facts: Iterable[Fact], *, with_sellers: bool = True) -> None:
        opposite = [(kind, day, key, tuple(map(neg, ns))) for kind, day, key, ns in facts]
        self.add(opposite, with_sellers=with_sellers)

    def days(self, kind: str) -> Iterator[tuple[str, Key, Amounts]]:
        """Yield the day, key and amounts of one `Kind`, or of one of `PROFIT_BY`."""
        parts = PROFIT_BY.get(kind)
        for (day, key), amounts in self._sums[Kind.PROFIT if parts else kind].items():
            yield day, tuple([key[at] for at in parts]) if parts else key, amounts

    def rows(self) -> list[tuple[str, str, str, str, Sequence[int]]]:
        """Return the kind, step, start, key and amounts of each row that is not all zeros."""
        rows: dict[tuple[str, str, str, str], Amounts] = {}
        for kind in (*(each.value for each in Kind if each != Kind.PROFIT), *PROFIT_BY):
            for day, key, amounts in self.days(kind):
                if kind == Kind.SELLERS:
                    add_to(rows, (kind, RECENT, "", seller_key(*key)), amounts)
                else:
                    add_to(rows, (kind, "day", day, text := to_json(key)), amounts)
                    add_to(rows, (kind, "month", day[:7], text), amounts)
        return [(*name, amounts) for name, amounts in rows.items() if any(amounts)]
