"""Finding the highest rate that holds: double it until it fails twice, then close in."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import ceil, log2

from dallah.loadtest.step import Limit, Step

NARROWINGS = 2


@dataclass
class Climb:
    """`measure(rate, again)` runs a step; `again` is set when that rate has just failed."""

    measure: Callable[[int, bool], Step]
    p99_ms: int
    show: Callable[[Step], None] = lambda _: None
    steps: list[Step] = field(default_factory=list)
    held: Step | None = None
    failed: Step | None = None  # the first that failed twice
    limit: Limit = Limit.INTERRUPTED

    def run(self, start: int, most: int) -> None:
        rate = start
        while True:
            limit = self._try(rate)
            if limit:  # a cold cache or one pause is not the shop's limit
                limit = self._try(rate, again=True)
            if limit:
                self._narrow(rate)
                return
            if rate >= most:
                self.limit = Limit.MAX_RATE
                return
            rate = min(rate * 2, most)

    def _narrow(self, too_high: int) -> None:
        if self.limit == Limit.RATE_LIMITS:  # the allowance stays used up for a minute
            return
        for _ in range(NARROWINGS):
            if not self.held or (rate := (self.held.rps + too_high) // 2) == self.held.rps:
                return
            if self._try(rate):
                too_high = rate

    def _try(self, rate: int, *, again: bool = False) -> Limit | None:
        self.steps.append(step := self.measure(rate, again))
        if not (limit := step.gave_way(self.p99_ms)):
            self.held = step
        elif again:
            self.failed, self.limit = step, limit
        self.show(step)  # only now, so that a Ctrl-C cannot lose a step that has been seen
        return limit


def most_steps(start: int, most: int) -> int:
    return 2 * (ceil(log2(most / start)) + 1) + NARROWINGS
