"""`cpu_saturated`, `cpu_steal` and `context_switching`.

With --pid, a problem of the machine is reported only if it affects that process.
"""

from collections.abc import Iterator

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.rules.load import Load, load_of
from dallah.capacity.doctor.window import Service, Window
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

SATURATED = 0.9
DELAYED, DELAY_MS = 0.45, 50
OWN_SHARE = 0.6  # above this, the process fills the machine by itself
STOLEN = 0.1
SWITCHES_A_CPU_SECOND = 30_000  # a turn on the CPU then lasts 33 µs, of which the switch is several
SWITCHES_A_SECOND = 20_000
SWITCHES_A_REQUEST = 5  # any server needs a few

_PROFILE = _(
    "Profile the busiest program, and cache or remove its costliest work. Move batch jobs "
    "to a quiet hour. Only then take a server with more cores."
)
_MOSTLY_OTHERS = _(
    "Other programs use most of the CPU time. Run the doctor without --pid to see which."
)


def is_saturated(window: Window) -> bool:
    return (window.host.mean("busy") or 0) >= SATURATED * window.host.cpus


def saturation(window: Window) -> Iterator[Finding]:
    host, busy = window.host, window.host.mean("busy") or 0
    if not is_saturated(window):
        yield from filter(None, (_confined(each, host.cpus) for each in window.services))
        return
    used, queued = _own(window), [s.queued for s in window.services if s.queued is not None]
    if window.pid and (used < 0.1 or (queued and sum(queued) < 0.3 and used < 0.75 * host.cpus)):
        return
    loads = [load for each in window.services if (load := load_of(each)) and load.traffic.rate]
    if window.pid and loads and used < OWN_SHARE * busy and not any(map(_is_slowed, loads)):
        return
    running = host.mean("running") or 0
    yielding = (host.niced or 0) > busy / 2
    evidence = _(
        "The CPUs were {share:.0%} busy. On average, {running:.1f} threads wanted a CPU, and the "
        "machine has {cpus}.",
        share=busy / host.cpus,
        running=running,
        cpus=host.cpus,
    )
    yield Finding(
        code="cpu_saturated",
        scope="host",
        severity=Severity.WARNING
        if running > 1.25 * host.cpus and not yielding
        else Severity.NOTICE,
        title=_("Every CPU is busy"),
        evidence=joined([evidence, *_busiest(window)]),
        explanation=_("No core is free, so each new request queues behind the work before it."),
        advice=_MOSTLY_OTHERS if window.pid and used < busy / 2 else _PROFILE,
        measures={"busy_share": busy / host.cpus, "runnable_threads": running, "cpus": host.cpus},
    )


def _is_slowed(load: Load) -> bool:
    """True if requests pile up, and waiting for a CPU is a large and felt part of their time."""
    service = load.service
    queued = service.queued or 0
    # The requests of a loop that is always at work all wait whenever it does.
    is_full = any(each.hottest_runnable >= SATURATED for each in service.processes)
    share = queued / max(service.cores + queued if is_full else load.inside, 0.1)
    piles_up = load.traffic.pending > (service.effective_cpus or 1)
    return piles_up and share >= DELAYED and share * load.request_ms >= DELAY_MS


def _confined(service: Service, cpus: int) -> Finding | None:
    allowed, queued = service.allowed_cpus, service.queued or 0
    if not allowed or allowed >= cpus or service.cores < SATURATED * allowed or queued < 0.5:
        return None
    if service.full_threads <= allowed and any(each.crowd for each in service.processes):
        return None  # its threads mostly sleep: more CPUs would not help them
    return Finding(
        code="cpu_saturated",
        scope="process",
        severity=Severity.WARNING,
        title=_("Every CPU that it may use is busy"),
        evidence=_(
            "{name} may run on {allowed} of the {cpus} CPUs, and filled them. On average, "
            "{queued:.1f} of its threads were waiting for a CPU.",
            name=service.name,
            allowed=allowed,
            cpus=cpus,
            queued=queued,
        ),
        explanation=_("It is pinned to some CPUs, and queues for those while others are free."),
        advice=_(
            "Widen or remove the pinning: {where}.", where="taskset, --cpuset-cpus, CPUAffinity"
        ),
        subject=service.name,
        pid=service.pid,
        measures={"allowed_cpus": allowed, "cpus": cpus, "queued_threads": queued},
    )


def is_stolen(steal: float, busy: float, cpus: int) -> bool:
    """True if steal is significant.

    Only busy CPUs lose time, so it is also compared with demand.
    """
    return steal >= STOLEN * cpus or (steal >= 0.2 and steal >= 2 * STOLEN * (busy + steal))


def steal(window: Window) -> Iterator[Finding]:
    host = window.host
    stolen, busy = host.mean("steal") or 0, host.mean("busy") or 0
    if not is_stolen(stolen, busy, host.cpus) or (window.pid and _own(window) < 0.05):
        return
    yield Finding(
        code="cpu_steal",
        scope="host",
        severity=Severity.CRITICAL if stolen >= 3 * STOLEN * host.cpus else Severity.WARNING,
        title=_("The hypervisor withholds CPU time"),
        evidence=_(
            "{share:.0%} of all CPU time was stolen, which is {wanted:.0%} of what the machine "
            "asked for.",
            share=stolen / host.cpus,
            wanted=stolen / (stolen + busy),
        ),
        explanation=_(
            "This virtual machine shares its cores with other tenants, or has spent its burst "
            "credits. No change to the code brings that time back."
        ),
        advice=_(
            "Check the plan's CPU credits, and ask the provider for another host. If it comes "
            "back, take dedicated vCPUs rather than more shared ones."
        ),
        measures={"steal_share": stolen / host.cpus, "cpus": host.cpus},
    )


def switching(window: Window) -> Iterator[Finding]:
    switches, busy = window.host.switches, window.host.mean("busy")
    if window.pid:
        switches, busy = sum(each.switches or 0 for each in window.services), _own(window)
        rate = sum(each.traffic.rate or 0 for each in window.services if each.traffic)
        if switches < SWITCHES_A_REQUEST * rate:
            return
    if not switches or not busy or switches < max(SWITCHES_A_SECOND, SWITCHES_A_CPU_SECOND * busy):
        return
    evidence = [
        _(
            "There were {switches:,.0f} context switches a second, and a thread ran for "
            "{micros:.0f} µs at a time.",
            switches=switches,
            micros=busy / switches * 1e6,
        )
    ]
    most = max(window.services, key=lambda each: each.switches or 0, default=None)
    if most and (most.switches or 0) > switches / 5:
        evidence.append(_("{name} (pid {pid}) switched most.", name=most.name, pid=most.pid))
    yield Finding(
        code="context_switching",
        scope="host",
        severity=Severity.WARNING if busy > window.host.cpus / 2 else Severity.NOTICE,
        title=_("CPU time goes to switching between threads"),
        evidence=joined(evidence),
        explanation=_(
            "Threads hand each other tiny pieces of work, or fight for a lock. Each switch costs "
            "time in the kernel, and cools the CPU's caches."
        ),
        advice=_("Use fewer threads, and pass work between them in batches."),
        measures={"switches_a_second": switches, "busy_cores": busy},
    )


def _own(window: Window) -> float:
    return sum(service.cores for service in window.services)


def _busiest(window: Window) -> list[Text]:
    top = sorted((s for s in window.services if s.cores >= 0.1), key=lambda s: -s.cores)[:3]
    names = ", ".join(f"{each.name} {each.cores:.1f}" for each in top)
    return (
        [_("The busiest programs, with the cores that they used, were {names}.", names=names)]
        if top
        else []
    )
