"""Recommends a server from a recording: how many vCPUs, and shared or dedicated."""

import math
from dataclasses import dataclass
from typing import Any

from dallah.capacity.doctor.recording.entry import LoadStats
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

LEAST_SIZING_SECONDS = 600  # in less, one burst of any program sets the percentile
PERCENTILE = 0.99  # a daily peak of a quarter of an hour still counts
BUSIEST = 0.75  # the highest utilisation; above it, queues grow fast
STEADY = 0.4  # shared vCPUs are sold for bursts, and slowed under steady use
STOLEN = 0.02  # of the time
SIZES = (1, 2, 4, 6, 8, 12, 16, 24, 32, 48, 64)
# More vCPUs fix none of these, and they hide how much CPU the work would need.
MASKING = ("cpu_throttled", "single_core", "gil_contention", "lock_contention", "loop_blocked",
           "disk_wait", "memory_pressure", "missing_index", "lock_waits", "n_plus_one",
           "workers_waiting", "pool_exhausted")  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class Sizing:
    vcpus: int
    dedicated: bool
    current_vcpus: int
    mean_cores: float
    p99_cores: float
    peak_cores: float
    advice: Text

    def as_json(self, language: str) -> dict[str, Any]:
        return {
            "vcpus": self.vcpus,
            "kind": "dedicated" if self.dedicated else "shared",
            "current_vcpus": self.current_vcpus,
            "mean_cores": self.mean_cores,
            "p99_cores": self.p99_cores,
            "peak_cores": self.peak_cores,
            "advice": self.advice.render(language),
        }


def size_server(
    load: LoadStats, cpus: int, codes: set[str], own_cores: float | None = None
) -> Sizing | None:
    """Return the advice, or None if CPU use was not measured for long enough.

    `codes` are the findings' codes, and `own_cores` is the mean use of what --pid named.
    """
    seconds = sum(load.demand.values())
    if seconds < LEAST_SIZING_SECONDS * 0.98:  # a run of that length samples a little less
        return None
    wanted = _percentile(load.demand, PERCENTILE * seconds)
    needed = wanted / BUSIEST
    vcpus = next((size for size in SIZES if size >= needed), math.ceil(needed / 32) * 32)
    mean = sum(float(cores) * spent for cores, spent in load.demand.items()) / seconds
    dedicated, kind = _kind(load.stolen_seconds / seconds, mean / vcpus)
    count = _(
        "Take a {vcpus}-vCPU server; this one has {cpus}. For 99% of the time it needed at most "
        "{wanted:.1f} cores, and {mean:.1f} on average.",
        vcpus=vcpus,
        cpus=cpus,
        wanted=wanted,
        mean=mean,
    )
    advice = [count, kind]
    if own_cores is not None:
        own = _(
            "These figures are of the whole machine. The process examined and its children used "
            "{cores:.2f} cores on average.",
            cores=own_cores,
        )
        advice.insert(1, own)
    if first := ", ".join(code for code in MASKING if code in codes):
        advice.append(
            _("First fix {codes}, which more vCPUs will not, and record again.", codes=first)
        )
    if seconds < 23 * 3600:
        advice.append(_("This covers less than a day, and may have missed the busiest hour."))
    return Sizing(
        vcpus=vcpus,
        dedicated=dedicated,
        current_vcpus=cpus,
        mean_cores=mean,
        p99_cores=wanted,
        peak_cores=load.peak.busy or 0,
        advice=joined(advice),
    )


def _kind(stolen: float, use: float) -> tuple[bool, Text]:
    if stolen >= STOLEN:
        return True, _(
            "Take dedicated vCPUs: CPU time was being stolen {share:.0%} of the time.", share=stolen
        )
    if use >= STEADY:
        return True, _(
            "Take dedicated vCPUs: they would be {share:.0%} busy on average, and shared ones are "
            "slowed under steady use.",
            share=use,
        )
    return False, _("Shared vCPUs will do: the average use is low, and little was stolen.")


def _percentile(demand: dict[str, float], seconds: float) -> float:
    cores = 0.0
    for cores, spent in sorted((float(key), spent) for key, spent in demand.items()):  # noqa: B007
        seconds -= spent
        if seconds <= 0:
            break
    return cores
