"""`single_core`: one thread is saturated while other cores are free."""

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.rules.host_cpu import SATURATED
from dallah.capacity.doctor.rules.load import QUEUE, commonest_place, load_of
from dallah.capacity.doctor.rules.waiting import more_processes
from dallah.capacity.doctor.window import Service, Window
from dallah.capacity.wording import gettext_lazy as _

RUNNABLE = 0.9  # running or queued for a CPU, which other load does not change
LEAST_CORES = 0.6
A_CORE_TO_ITSELF = 0.7


def single_core(service: Service, window: Window) -> Finding | None:
    host, busy = window.host, window.host.mean("busy")
    hot = max(service.processes, key=lambda each: each.hottest_cores, default=None)
    if not hot or host.cpus < 2 or not busy:
        return None
    stolen = host.mean("steal") or 0
    given = busy / (busy + stolen)  # stolen time counts as neither running nor queued
    load = load_of(service)
    # With requests queueing behind the thread, it is their limit however little CPU it is given.
    queueing = bool(load and load.queued >= QUEUE)
    if hot.hottest_runnable < RUNNABLE * given:
        return None
    if hot.hottest_cores < LEAST_CORES * given and not queueing:
        return None
    together = window.services if window.pid else [service]
    if sum(each.cores for each in together) - hot.hottest_cores > hot.hottest_cores / 2:
        return None
    # Niced work yields, so the cores that it uses count as free.
    taken = max(busy + stolen - (host.niced or 0), 1)
    crowded = taken > SATURATED * host.cpus
    # With --pid, report the process's one-core limit even if no other core is free now.
    if crowded and not (queueing or (window.pid and hot.hottest_cores >= A_CORE_TO_ITSELF * given)):
        return None
    free = max(host.cpus - taken, 0)
    return Finding(
        code="single_core",
        scope="process",
        severity=Severity.NOTICE if crowded and not queueing else Severity.WARNING,
        title=_("One thread is saturated")
        if crowded
        else _("One thread is saturated while other cores are free"),
        evidence=_(
            "One thread of {name} used {share:.0%} of a core and was hardly ever idle, while "
            "{free:.1f} of the {cpus} cores were free.",
            name=service.name,
            share=hot.hottest_cores,
            free=free,
            cpus=host.cpus,
        ),
        explanation=_(
            "A thread runs on one core at a time. Whatever the machine's average shows, this "
            "program is at its limit, and more cores would not speed it up."
        ),
        advice=more_processes(service.effective_cpus, service.server, 1),
        where=commonest_place(service, lambda place: place.call != "time.sleep"),
        subject=service.name,
        pid=hot.pid,
        measures={"thread_cores": hot.hottest_cores, "free_cores": free, "cpus": host.cpus},
    )
