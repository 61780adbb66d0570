"""Sets the two shops' figures side by side, and ranks them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from benchmarks.peers.report import number, table

MOST_MS, MOST_GROWTH = 100, 2  # for a request in the large shop
NOISE_MS = 5  # a smaller difference is not counted as growth


class Row(NamedTuple):
    name: str
    small_ms: float
    large_ms: float
    first_ms: float  # the large shop's first turn, which may have filled a cache
    megabytes: float
    was_stopped: bool

    @property
    def is_request(self) -> bool:
        return not self.name.startswith(("job ", "dallah "))

    @property
    def growth(self) -> float:
        return self.large_ms / max(self.small_ms, 0.1)

    @property
    def grows(self) -> bool:
        return self.growth > MOST_GROWTH and self.large_ms - self.small_ms > NOISE_MS

    @property
    def cells(self) -> list[str]:
        over = "over " * self.was_stopped
        times = [number(self.small_ms), over + number(self.large_ms), number(self.first_ms)]
        return [self.name, *times, f"{over}{self.growth:.1f}", f"{self.megabytes:.0f}"]


def rows_of(small: list[dict], large: list[dict]) -> list[Row]:
    before = {each["name"]: each["ms"] for each in small if "ms" in each}
    return [
        Row(
            each["name"],
            before[each["name"]],
            each["ms"],
            each["first_ms"],
            each["mb"],
            each["stopped"],
        )
        for each in large
        if "ms" in each and each["name"] in before
    ]


def report(small: list[dict], large: list[dict], top: int) -> Iterator[str]:
    rows = rows_of(small, large)
    requests = [each for each in rows if each.is_request]
    others = [each for each in rows if not each.is_request]
    rankings: list[tuple[str, list[Row], Callable[[Row], float]]] = [
        ("Requests by CPU time", requests, lambda row: row.large_ms),
        ("Requests by growth", [each for each in requests if each.grows], lambda row: row.growth),
        ("Jobs and commands by CPU time", others, lambda row: row.large_ms),
        ("Everything by memory", [r for r in rows if r.megabytes >= 10], lambda row: row.megabytes),
    ]
    for title, ranked, key in rankings:
        if ranked:
            heads = [title, "Small, ms", "Large, ms", "First turn, ms", "Growth", "Added MB"]
            yield table(heads, [row.cells for row in sorted(ranked, key=key, reverse=True)[:top]])
    reasons = defaultdict(list)
    for each in large:
        if "reason" in each:
            reasons[each["reason"]].append(each["name"])
    if reasons:
        yield table(["Not measured", "Why"], [[", ".join(v), k] for k, v in reasons.items()])
    if failures := failures_in(small, large):
        yield table(["Failed", "Why"], map(list, failures.items()))
    slow = sum(each.large_ms > MOST_MS for each in requests)
    yield (
        f"Of {len(requests)} requests, {slow} take over {MOST_MS} ms in the large shop, and "
        f"{sum(each.grows for each in requests)} take over {MOST_GROWTH} times the small shop's. "
        f"Jobs and commands measured: {len(others)}."
    )


def failures_in(small: list[dict], large: list[dict]) -> dict[str, str]:
    return {each["name"]: each["error"] for each in (*small, *large) if "error" in each}
