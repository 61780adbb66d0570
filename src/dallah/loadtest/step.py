"""One rate, kept for a while: what was seen, and what that means."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from math import ceil
from typing import Any

BUSY_GENERATOR = 0.9  # of one CPU, which is all that Locust can use


class Limit(StrEnum):
    """Why the load went no higher."""

    LATENCY = "latency"
    ERRORS = "errors"
    SHEDDING = "shedding"
    RATE_LIMITS = "rate_limits"
    GENERATOR = "generator"
    MAX_RATE = "max_rate"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, kw_only=True)
class Step:
    rps: int
    requests: int = 0
    p50_ms: float = 0
    p99_ms: float = 0
    cache_hits: int = 0
    shed: int = 0  # 503 with Retry-After
    rate_limited: int = 0
    errors: dict[str, int] = field(default_factory=dict)  # by status, or "no reply"
    orders_placed: int = 0
    orders_refused: int = 0
    generator_cpu: float = 0
    generator_late_ms: float = 0  # the 99th percentile of how late it was to start a request

    def gave_way(self, p99_limit_ms: float) -> Limit | None:
        """None if the rate was held."""
        if self.rate_limited:
            return Limit.RATE_LIMITS
        if self.shed:
            return Limit.SHEDDING
        if self.p99_ms <= p99_limit_ms and not self.errors:
            return None
        if self.generator_cpu >= BUSY_GENERATOR:
            return Limit.GENERATOR
        if self.errors:
            return Limit.ERRORS
        # Had the generator kept time, the shop would have been within the limit.
        is_late = self.generator_late_ms > max(self.p99_ms - p99_limit_ms, p99_limit_ms / 2)
        return Limit.GENERATOR if is_late else Limit.LATENCY

    def as_json(self, p99_limit_ms: float) -> dict[str, Any]:
        return asdict(self) | {"gave_way": self.gave_way(p99_limit_ms)}


def percentile(values: Sequence[float], percent: float) -> float:
    """By nearest rank."""
    return sorted(values)[ceil(len(values) * percent / 100) - 1] if values else 0.0
