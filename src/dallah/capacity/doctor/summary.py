"""Merges the diagnoses of many windows: each finding once, at its worst, with when it occurred."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from dallah.capacity.doctor.comparison import Comparison
from dallah.capacity.doctor.finding import Finding, Unknown
from dallah.capacity.doctor.recording.entry import Entry, LoadStats, add_up
from dallah.capacity.doctor.rules.diagnose import diagnose
from dallah.capacity.doctor.rules.workers import work_of
from dallah.capacity.doctor.sizing import LEAST_SIZING_SECONDS, Sizing, size_server
from dallah.capacity.doctor.window import Service, Traffic
from dallah.capacity.health.steps import ScalingStep

SAME_SPELL_SECONDS = 30
MOST_SERVICES = 12


@dataclass
class FindingHistory:
    finding: Finding
    seconds: float = 0
    spells: list[tuple[float, float]] = field(default_factory=list)

    def add(self, finding: Finding, entry: Entry) -> None:
        if (finding.severity, bool(finding.where)) > (
            self.finding.severity,
            bool(self.finding.where),
        ):
            self.finding = finding
        self.seconds += entry.seconds
        first, last = entry.first, entry.last
        if self.spells and first - self.spells[-1][1] <= SAME_SPELL_SECONDS:
            first, last = self.spells[-1][0], max(self.spells.pop()[1], last)
        self.spells.append((first, last))


@dataclass(frozen=True)
class ServiceUse:
    name: str
    pid: int
    processes: int
    cores: float
    work: str | None
    # The rest are of its requests, and None if it has no listener that could be seen.
    address: str | None = None
    requests_a_second: float | None = None
    request_ms: float | None = None
    pending: float | None = None


@dataclass(frozen=True, kw_only=True)
class Summary:
    first: float
    last: float
    seconds: float
    cpus: int
    seen: list[FindingHistory]
    unknown: list[Unknown]
    services: list[ServiceUse]
    loads: list[tuple[float, LoadStats]]
    sizing: Sizing | None
    too_short_to_size: bool = False
    dated: bool  # whether to show when each finding occurred
    databases: list[str] = field(default_factory=list)  # "" for one given with --database
    pid: int | None = None  # the process named with --pid
    comparison: Comparison | None = None
    next_step: ScalingStep | None = None  # for the shop on this machine, if there is one

    @property
    def ended(self) -> bool:
        return self.lacks("ended")

    @property
    def ended_too_soon(self) -> bool:
        return self.ended and not self.services

    @property
    def is_too_short(self) -> bool:
        """True if the lack of a finding says nothing."""
        return self.ended_too_soon or self.lacks("too_short")

    def lacks(self, what: str) -> bool:
        return any(each.what == what for each in self.unknown)

    def as_json(self, language: str = "en") -> dict[str, Any]:
        findings = [
            each.finding.as_json(language)
            | {"seconds": each.seconds, "times": [_span(*spell) for spell in each.spells]}
            for each in self.seen
        ]
        rounded: dict[str, Any] = _rounded(
            {
                "findings": findings,
                "unknown": [each.as_json(language) for each in self.unknown],
                "services": [vars(each) for each in self.services],
                "database_examined": bool(self.databases),
                "comparison": self.comparison and self.comparison.as_json(language),
                "sizing": self.sizing and self.sizing.as_json(language),
                "next_step": self.next_step and self.next_step.as_json(language),
                "sampled": _span(self.first, self.last) | {"seconds": self.seconds},
            }
        )
        return rounded


def summarise(
    entries: Sequence[Entry], unknown: Sequence[Unknown] = (), *, recorded: bool
) -> Summary:
    """Diagnose and merge the entries, which must be oldest first."""
    seen: dict[tuple[str, str, int], FindingHistory] = {}
    unseen = {each.what: each for each in unknown}
    for entry in entries:
        findings, gaps = diagnose(entry.window)
        unseen |= {each.what: each for each in gaps}
        # Findings are matched by name, since a restart changes the pid, and by position, since two
        # services may share a name.
        places: Counter[tuple[str, str]] = Counter()
        for finding in findings:
            kind = finding.code, finding.subject
            places[kind] += 1
            seen.setdefault((*kind, places[kind]), FindingHistory(finding)).add(finding, entry)
    loads = [each for entry in entries for each in entry.loads()]
    cpus, codes = entries[-1].window.host.cpus, {code for code, *_ in seen}
    services, pid = _services(entries), entries[-1].window.pid
    own_cores = sum(each.cores for each in services) if pid and services else None
    load = add_up([each for _, each in loads]) if recorded else None
    seconds = sum(entry.seconds for entry in entries)
    sizing = size_server(load, cpus, codes, own_cores) if load else None
    return Summary(
        first=entries[0].first,
        last=max(entry.last for entry in entries),
        seconds=seconds,
        cpus=cpus,
        seen=sorted(seen.values(), key=lambda each: (-each.finding.severity, -each.seconds)),
        unknown=list(unseen.values()),
        services=services,
        pid=pid,
        databases=sorted({e.window.found_database or "" for e in entries if e.window.database}),
        loads=loads,
        sizing=sizing,
        too_short_to_size=recorded and not sizing and seconds < LEAST_SIZING_SECONDS,
        dated=recorded or len(entries) > 1,
    )


def _services(entries: Sequence[Entry]) -> list[ServiceUse]:
    """List the services that used CPU, are known servers, or were named with --pid."""
    windows: dict[int, list[tuple[Service, float]]] = defaultdict(list)
    for entry in entries:
        for service in entry.window.services:
            if service.cores >= 0.01 or service.server or service.traffic or entry.window.pid:
                windows[service.pid].append((service, entry.seconds))
    uses, seconds = [], sum(entry.seconds for entry in entries)
    for pid, each in windows.items():
        busiest = max((service for service, _ in each), key=lambda service: service.cores)
        cores = sum(service.cores * spent for service, spent in each) / seconds
        use = ServiceUse(busiest.name, pid, busiest.size, cores, work_of(busiest))
        served = [(s.traffic, spent) for s, spent in each if s.traffic and s.traffic.address]
        uses.append(_with_requests(use, served) if served else use)
    return sorted(uses, key=lambda use: -use.cores)[:MOST_SERVICES]


def _with_requests(use: ServiceUse, served: list[tuple[Traffic, float]]) -> ServiceUse:
    def mean(pairs: list[tuple[float | None, float]]) -> float | None:
        known = [(value, weight) for value, weight in pairs if value is not None]
        total = sum(weight for _, weight in known)
        return sum(value * weight for value, weight in known) / total if total else None

    return replace(
        use,
        address=served[-1][0].address,
        requests_a_second=mean([(each.rate, spent) for each, spent in served]),
        request_ms=mean([(each.mean_ms, spent * (each.rate or 1)) for each, spent in served]),
        pending=mean([(each.pending, spent) for each, spent in served]),
    )


def _span(first: float, last: float) -> dict[str, Any]:
    start, end = (datetime.fromtimestamp(int(at), UTC).isoformat() for at in (first, last))
    return {"from": start, "to": end}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_rounded(each) for each in value]
    return round(value, 3) if isinstance(value, float) else value
