"""A load test's outcome, for people and for scripts."""

from dataclasses import dataclass
from typing import Any

from dallah.capacity.redact import printable
from dallah.capacity.sizes import counted
from dallah.loadtest.climb import Climb
from dallah.loadtest.mix import BUYER
from dallah.loadtest.step import Limit, Step

HEADING = "Requests/s    p50 ms    p99 ms  Cached  Failed"
_SHORT = {
    None: "held",
    Limit.LATENCY: "too slow",
    Limit.ERRORS: "errors",
    Limit.SHEDDING: "the shop refused some",
    Limit.RATE_LIMITS: "rate limited",
    Limit.GENERATOR: "the generator fell behind",
}


def row(step: Step, p99_ms: int) -> str:
    failed = step.shed + step.rate_limited + sum(step.errors.values())
    return (
        f"{step.rps:>10,}{step.p50_ms:>10,.1f}{step.p99_ms:>10,.1f}"
        f"{step.cache_hits / max(step.requests, 1):>8.0%}{failed:>8,}"
        f"  {_SHORT[step.gave_way(p99_ms)]}"
    )


@dataclass
class Report:
    url: str
    climb: Climb
    is_here: bool
    orders_placed: int = 0
    doctor: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        climb = self.climb
        return {
            "url": self.url,
            "p99_limit_ms": climb.p99_ms,
            "highest_rps": climb.held.rps if climb.held else None,
            "stopped_by": climb.limit,
            "explanation": self._explanation(),
            "orders_placed": self.orders_placed,
            "same_machine": self.is_here,
            "doctor": self.doctor,
            "steps": [step.as_json(climb.p99_ms) for step in climb.steps],
        }

    def paragraphs(self) -> list[str]:
        held, within = self.climb.held, f"p99 under {self.climb.p99_ms:,} ms and no errors"
        if held:
            headline = f"The highest rate held is {held.rps:,} requests/s, with {within}."
        else:
            headline = f"No rate was held with {within}."
        return [f"{headline} {self._explanation()}", *self._doctors_word(), *self._orders()]

    def _explanation(self) -> str:
        limit, step = self.climb.limit, self.climb.failed
        if step is None:
            if limit == Limit.MAX_RATE:
                return "Nothing gave way; raise --max-rate to go further."
            return "The test was stopped before anything gave way."
        errors = ", ".join(f"{count:,} × {what}" for what, count in step.errors.items())
        return (
            f"At {step.rps:,} requests/s, "
            + {
                Limit.LATENCY: f"p99 was {step.p99_ms:,.0f} ms.",
                Limit.ERRORS: f"requests failed ({errors}); the shop's log should say why.",
                Limit.SHEDDING: f"the shop answered {counted(step.shed, 'request')} with 503.",
                Limit.RATE_LIMITS: "the shop's rate limits refused this one address, which says "
                "nothing of what it can hold. Start it with DALLAH_RATE_LIMITS=off for the test, "
                "or `dallah cluster up` with --no-rate-limits.",
                Limit.GENERATOR: f"the generator fell behind, using {step.generator_cpu:.0%} of "
                "a CPU, so the shop may hold more. Try from a faster or less busy machine.",
            }[limit]
        )

    def _doctors_word(self) -> list[str]:
        if self.climb.failed is None or self.climb.limit == Limit.RATE_LIMITS:
            return []
        if not self.is_here:
            return ["To learn what gave way, run `dallah doctor` on the server during that step."]
        if self.doctor is None:
            return ["The doctor could not examine this machine; `dallah doctor` says why."]
        found = [
            printable(f"{'Also' if n else 'The doctor'}: {each['title']}. ")
            + printable(f"{each['evidence']} {each['advice']}")
            for n, each in enumerate(self.doctor["findings"][:3])
        ]
        shared = "The generator ran on the shop's machine, so part of the load there was its own."
        return [*(found or ["The doctor found nothing full during that step."]), shared]

    def _orders(self) -> list[str]:
        lines = []
        if self.orders_placed:
            placed = counted(self.orders_placed, "order")
            lines.append(f"It placed {placed}, cash on delivery, in the name {BUYER}.")
        if refused := sum(step.orders_refused for step in self.climb.steps):
            lines.append(
                f"The shop declined {counted(refused, 'order')}. They need stock, cash on "
                "delivery, and shipping to Riyadh."
            )
        return lines
