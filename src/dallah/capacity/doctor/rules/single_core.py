"""`single_core`: one thread is full while other cores are free."""

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.window import Service, Window
from dallah.capacity.wording import gettext_lazy as _

RUNNABLE = 0.9  # on a CPU or queued for one, which other load does not change
LEAST_CORES = 0.6
FREE_CORES = 0.2


def single_core(service: Service, window: Window, *, explained: bool) -> Finding | None:
    """`explained`: another finding already says what fills that thread."""
    hot = max(service.processes, key=lambda each: each.hottest_cores, default=None)
    if not hot or hot.hottest_runnable < RUNNABLE or hot.hottest_cores < LEAST_CORES:
        return None
    together = window.services if window.pid else [service]
    if sum(each.cores for each in together) - hot.hottest_cores > hot.hottest_cores / 2:
        return None
    host, busy = window.host, window.host.mean("busy")
    if host.cpus < 2 or busy is None:
        return None
    # Niced work gives way, so the cores that it holds are free for the asking.
    free = min(host.cpus - busy - (host.mean("steal") or 0) + (host.niced or 0), host.cpus - 1)
    if free < FREE_CORES or (busy > 0.9 * host.cpus and not host.niced):
        return None
    return Finding(
        code="single_core",
        scope="process",
        severity=Severity.NOTICE if explained else Severity.WARNING,
        title=_("One thread is full while other cores are free"),
        evidence=_(
            "One thread of {name} used {share:.0%} of a core and hardly ever rested. Free cores: "
            "{free:.1f} of {cpus}.",
            name=service.name,
            share=hot.hottest_cores,
            free=free,
            cpus=host.cpus,
        ),
        explanation=_(
            "A thread runs on one core at a time. The machine's average looks low, yet this "
            "program is at its limit, and more cores would stand idle."
        ),
        advice=_(
            "Profile that thread. If its work is needed, spread it over one process for each CPU; "
            "{command} gives the settings.",
            command="`dallah plan`",
        ),
        subject=service.name,
        pid=hot.pid,
        measures={"thread_cores": hot.hottest_cores, "free_cores": free, "cpus": host.cpus},
    )
