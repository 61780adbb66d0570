"""Runs every rule over one window, and ranks or hides symptoms in favour of their causes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dallah.capacity.doctor.finding import Finding, Severity, Unknown
from dallah.capacity.doctor.rules import host_cpu
from dallah.capacity.doctor.rules.blind_spots import blind_spots
from dallah.capacity.doctor.rules.contention import contention
from dallah.capacity.doctor.rules.disk import disk_wait
from dallah.capacity.doctor.rules.event_loop import loop_blocked
from dallah.capacity.doctor.rules.leaks import descriptors_exhausted, memory_growth
from dallah.capacity.doctor.rules.load import Load, commonest_place, load_of
from dallah.capacity.doctor.rules.memory import memory_pressure
from dallah.capacity.doctor.rules.pools import limit_inside
from dallah.capacity.doctor.rules.repeated_calls import n_plus_one
from dallah.capacity.doctor.rules.single_core import single_core
from dallah.capacity.doctor.rules.stopped import process_stopped
from dallah.capacity.doctor.rules.throttling import is_throttled, throttling
from dallah.capacity.doctor.rules.waiting import requests_queueing, workers_waiting
from dallah.capacity.doctor.rules.workers import too_many_workers
from dallah.capacity.doctor.window import Service, Window

if TYPE_CHECKING:
    from dallah.capacity.doctor.database.busiest import QueryRate

# What makes an application wait for its database, the most specific first.
DATABASE_CAUSES = ("lock_waits", "missing_index", "slow_queries")
# These rest on a count or a state, and not on an average over time.
SEEN_AT_ONCE = ("too_many_workers", "process_stopped", "descriptors_exhausted", "db_connections")


def diagnose(window: Window) -> tuple[list[Finding], list[Unknown]]:
    """Return the findings and what could not be seen.

    Findings are ordered by severity, and then by the cost of their fix. A symptom is a notice, so
    it follows its cause.
    """
    findings, unknown, queries = _of_database(window)
    causes = [each for code in DATABASE_CAUSES for each in findings if each.code == code]
    cause = next((each for each in causes if each.severity >= Severity.WARNING), None)
    # A query's time includes its waits for locks, and its scans.
    findings.sort(key=lambda each: each.code == "slow_queries")
    findings += throttling(window)
    for service in window.services:
        findings += _of_service(service, window, cause, queries)
    memory = list(memory_pressure(window))
    findings += memory
    disk = disk_wait(window)
    if any(each.measures.get("swapped_in_bytes_a_second") for each in memory):
        disk = map(_as_notice, disk)  # swapping causes disk waits
    switching = list(host_cpu.switching(window))
    if calls := next((each for each in findings if each.code == "n_plus_one"), None):
        switching = [_as_symptom(each, calls) for each in switching]  # each round trip is a switch
    findings += [*disk, *host_cpu.steal(window), *switching]
    # Under a quota, time in the run queue is throttling, which says nothing about the machine.
    if not (window.pid and any(is_throttled(each, window.seconds) for each in window.quotas)):
        full = host_cpu.saturation(window)
        findings += map(_as_notice, full) if switching else full
    findings.sort(key=lambda finding: -finding.severity)
    if "too_short" in window.gaps:
        findings = [each for each in findings if each.code in SEEN_AT_ONCE]
    return findings, [*blind_spots(window, findings), *unknown]


def _of_database(window: Window) -> tuple[list[Finding], list[Unknown], list["QueryRate"]]:
    if not window.database:
        return [], [], []
    from dallah.capacity.doctor import database
    from dallah.capacity.doctor.database.busiest import query_rates

    findings, unknown = database.diagnose(window.database)
    if window.found_database:
        # The question was about one process now, so the database's past is no answer to it.
        findings = [
            _with_caller(each, window) for each in findings if each.severity >= Severity.WARNING
        ]
    return findings, unknown, query_rates(window.database)


def _with_caller(finding: Finding, window: Window) -> Finding:
    """Add the database's address, and the line at which the application waits for it."""
    finding = replace(finding, peer=window.found_database)
    for load in filter(None, map(load_of, window.services)):
        if finding.code in DATABASE_CAUSES and load.peer and load.peer.address == finding.peer:
            where = commonest_place(load.service, lambda place: place.kind != "pool")
            return replace(finding, where=where)
    return finding


def _as_notice(finding: Finding) -> Finding:
    return replace(finding, severity=Severity.NOTICE)


def _as_symptom(finding: Finding, cause: Finding) -> Finding:
    """A symptom's own advice would only hide the cause, so it gets the cause's."""
    return replace(_as_notice(finding), symptom_of=cause.code, advice=cause.advice)


def _of_service(
    service: Service, window: Window, in_database: Finding | None, queries: Sequence["QueryRate"]
) -> Iterator[Finding]:
    files = descriptors_exhausted(service)
    yield from filter(None, [files or memory_growth(service)])
    if files and files.severity == Severity.CRITICAL:
        return  # a server that cannot accept spins and queues, and neither is the cause
    load = load_of(service)
    if load and (stopped := process_stopped(load)):
        yield stopped
        if len(service.stopped) >= load.workers:
            return  # its queue and its stacks say nothing about its code
    quotas = [q for q in window.quotas if service.pid in q.members]
    held = any(is_throttled(each, window.seconds) for each in quotas)
    chain = [*_of_threads(service, window, held=held)]
    if load:
        chain = _with_requests(load, chain, queries, window)
    cause = chain[0] if chain else None
    waits = load and load.peer and load.peer.service == "PostgreSQL" and load.peer.waiting >= 0.5
    if held:
        cause = next(throttling(replace(window, quotas=quotas)))
    elif in_database and waits and cause and cause.code != "loop_blocked":
        cause = in_database
    for each in chain:
        yield each if each is cause or not cause else _as_symptom(each, cause)
    blocked = any(each.code == "loop_blocked" and each.measures["blocking_call"] for each in chain)
    if crowded := too_many_workers(service, blocked=blocked):
        yield crowded


def _of_threads(service: Service, window: Window, *, held: bool) -> Iterator[Finding]:
    queueing = contention(service)
    blocked = loop_blocked(service, window)
    # Throttling makes any loop late, so keep only the findings that it cannot explain: a blocking
    # call, and confirmed GIL waits.
    if held:
        blocked = blocked if blocked and blocked.measures["blocking_call"] else None
        queueing = queueing if queueing and queueing.measures.get("certain") else None
    if cause := queueing or blocked:  # a loop that waits for the GIL is not itself at fault
        yield cause
    if not (held or queueing) and (full := single_core(service, window)):
        yield full


def _with_requests(
    load: Load, of_threads: list[Finding], queries: Sequence["QueryRate"], window: Window
) -> list[Finding]:
    """Return the service's findings, each a cause of those after it."""
    chain = [*filter(None, [n_plus_one(load, queries)]), *of_threads]
    if not of_threads:
        costliest = max(queries, key=lambda each: each.ms, default=None)
        limit, cpus_full = limit_inside(load), host_cpu.is_saturated(window)
        waiting = workers_waiting(load, costliest and costliest.text, cpus_full=cpus_full)
        if limit and limit.code == "lock_contention":
            waiting = None
        # More children would not help a page that sends mail, or waits for a busy cache.
        first = waiting and load.peer and load.peer.service in ("SMTP", "Redis")
        chain += filter(None, [waiting, limit] if first else [limit, waiting])
    return [*chain, *filter(None, [requests_queueing(load)])]
