"""Lists what a window could not measure, so that no findings is not mistaken for health."""

from collections.abc import Iterable, Iterator

from dallah.capacity.doctor.finding import Finding, Unknown
from dallah.capacity.doctor.rules.event_loop import LEAST_LOOKS
from dallah.capacity.doctor.rules.load import load_of
from dallah.capacity.doctor.window import Service, Window
from dallah.capacity.wording import as_code, joined
from dallah.capacity.wording import gettext_lazy as _

_IF_PIP_REFUSES = _(
    "If pip refuses, install it in a virtual environment, and start the doctor with that "
    "environment's Python."
)
_GAPS = {
    "not_linux": _(
        "This system has no Linux /proc, so its CPU, memory and processes cannot be examined."
    ),
    "hidden_processes": _("/proc hides other users' processes (hidepid); run as root to see them."),
    "cgroups": _("No cgroup can be read from here, so quotas and memory limits are unknown."),
    "ended": _("The process ended while it was being sampled."),
    "too_short": _("Sampling was stopped within a second, before any load could be measured."),
    "database_login": _(
        "It uses PostgreSQL, but the doctor found no way to log in, so its queries were not "
        "examined. Give {option}.",
        option="`--database URL`",
    ),
    "database_driver": joined(
        [
            _(
                "It uses PostgreSQL, whose queries cannot be examined without a driver: {command}.",
                command='`pip install "psycopg[binary]"`',
            ),
            _IF_PIP_REFUSES,
        ]
    ),
}
SLOW_MS = 1000


def blind_spots(window: Window, findings: list[Finding]) -> Iterator[Unknown]:
    yield from (Unknown(gap, _GAPS[gap]) for gap in window.gaps if gap in _GAPS)
    if "too_short" in window.gaps:
        return  # the counters had no time to move, which is no fault of the machine
    if window.master:
        reason = _(
            "This process is one of several workers, and the others were not examined. For the "
            "whole server, give {option}.",
            option=as_code(f"--pid {window.master}"),
        )
        yield Unknown("other_workers", reason)
    if "not_linux" not in window.gaps:
        yield from _of_machine(window)
        yield from _of_services(window.services)
        yield from _of_code(window, findings)
    if any(quota.throttled_seconds is None for quota in window.quotas):
        yield Unknown("throttling", _("A CPU quota is set, but its throttling cannot be read."))
    if any(cap.used is None for cap in window.memory_caps):
        yield Unknown("cgroup_memory", _("A memory limit is set, but its use cannot be read."))


def _of_machine(window: Window) -> Iterator[Unknown]:
    host = window.host
    if host.mean("busy") is None:
        reason = _(
            "The machine's CPU counters stand still or jump, as in a sandbox. Saturation, steal, "
            "disk wait and free cores are unknown."
        )
        yield Unknown("host_cpu", reason)
    if host.switches is None:
        yield Unknown("context_switches", _("The kernel does not count context switches."))
    if host.mean("memory_used") is None:
        yield Unknown("host_memory", _("The machine's available memory cannot be read."))
    if host.swapped_in is None or host.oom_kills is None:
        yield Unknown("swap_and_oom", _("The kernel does not count swapping or OOM kills."))
    if host.io_stalled is None:
        reason = _("The kernel gives no pressure figures (PSI), so busy CPUs can hide disk waits.")
        yield Unknown("pressure", reason)


def _of_services(services: list[Service]) -> Iterator[Unknown]:
    if names := _names(each for each in services if each.opaque):
        reason = _(
            "The doctor cannot see what the threads of {names} wait for, nor their asyncio loops "
            "and blocking calls. Run as their user, or as root.",
            names=names,
        )
        yield Unknown("thread_waits", reason)
    if names := _names(each for each in services if "connections" in each.gaps):
        reason = _(
            "Some connections were left out, because they may belong to {names} or to another "
            "program of the same user. With {sudo}, the doctor can tell, and names the services "
            "and the database that requests wait for.",
            names=names,
            sudo="`sudo`",
        )
        yield Unknown("connections", reason)
    if names := _names(each for each in services if "workers_replaced" in each.gaps):
        reason = _(
            "Most workers of {names} ended while it was being sampled, so some of their work was "
            "missed. If nobody reloaded it, look in its log for the reason.",
            names=names,
        )
        yield Unknown("workers_replaced", reason)
    unweighed = (
        each
        for each in services
        if each.server and each.workers and each.pss is None and each.memory_room
        if each.rss > each.memory_room / 2
    )
    if names := _names(unweighed):
        reason = _(
            "The memory (PSS) of {names} could not be read. Run as their user, or as root.",
            names=names,
        )
        yield Unknown("worker_memory", reason)
    loops = ((each, p.loop) for each in services for p in each.processes if p.loop)
    if names := _names(each for each, loop in loops if loop.looks < LEAST_LOOKS):
        reason = _(
            "The event loop of {names} was seen too briefly; sample for longer.", names=names
        )
        yield Unknown("event_loop", reason)


def _of_code(window: Window, findings: list[Finding]) -> Iterator[Unknown]:
    def lacking(gap: str) -> str:
        """Name the services with that gap, unless nobody would miss the line."""
        placeless = {each.subject for each in findings if not each.where}
        wanted = (each for each in window.services if window.pid or each.name in placeless)
        return _names(each for each in wanted if gap in each.gaps)

    if names := lacking("stacks"):
        reason = _(
            "The stacks of {names} could not be read. With {sudo}, the doctor also names the "
            "file, the line and the call. In a container, that takes {capability}.",
            names=names,
            sudo="`sudo`",
            capability="`--cap-add SYS_PTRACE`",
        )
        yield Unknown("stacks", reason)
    if names := lacking("py_spy"):
        reason = _(
            "To see which line of code {names} is running, install py-spy: {command}.",
            names=names,
            command="`pip install py-spy`",
        )
        yield Unknown("py_spy", joined([reason, _IF_PIP_REFUSES]))
    if names := lacking("inspect"):
        reason = _(
            "To see which line of {names} computes or blocks, add {option}. It opens Node's "
            "inspector on a loopback port while the doctor samples.",
            names=names,
            option="`--inspect`",
        )
        yield Unknown("node_stacks", reason)
    if names := lacking("inspector"):
        reason = _(
            "The inspector of {names} did not answer. Run as its user, in its container, with "
            "port 9229 free.",
            names=names,
        )
        yield Unknown("node_stacks", reason)
    if names := _names(each for each in window.services if "inspector_open" in each.gaps):
        reason = _(
            "The inspector of {names} may still be open, and lets local users run code in it. "
            "Restart the process to close it.",
            names=names,
        )
        yield Unknown("inspector_open", reason)
    for load in filter(None, map(load_of, window.services) if not findings else ()):
        if load.request_ms >= SLOW_MS and load.traffic.pending >= 1:
            reason = _("That may be by design, as with long polling. No cause of it was found.")
            yield Unknown("slow_requests", joined([load.evidence(), reason]))


def _names(services: Iterable[Service]) -> str:
    return ", ".join(dict.fromkeys(each.name for each in services))
