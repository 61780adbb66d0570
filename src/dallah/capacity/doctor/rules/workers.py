"""`too_many_workers`, judged by the rules of `dallah plan`, and whether a service is CPU-bound."""

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.rules.load import load_of
from dallah.capacity.doctor.window import Service
from dallah.capacity.plan.workers import Server, Work, workers_by_cpus, workers_by_memory
from dallah.capacity.sizes import format_memory
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

TOLERANCE = 1.5  # the rules are starting points, and one worker over is no fault
MEMORY_FULL = 0.85
SETTINGS: dict[Server, str] = {
    "gunicorn": "--workers {}",
    "uvicorn": "--workers {}",
    "php-fpm": "pm.max_children = {}",
    "nginx": "worker_processes {};",
    "node": "cluster.fork() × {}",
}
COMPUTES = 0.55
ONE_AT_A_TIME = ("gunicorn", "php-fpm")  # a request that waits takes a worker or a thread


def too_many_workers(service: Service, *, blocked: bool) -> Finding | None:
    """`blocked` is true if its event loops sleep in blocking calls, as workers that wait do."""
    server = next((each for each in SETTINGS if each == service.server), None)
    if server is None or service.workers < 2:
        return None
    evidence, fitting = [], []
    waits = blocked or _workers_wait(service)
    if (cpus := service.effective_cpus) and not waits:
        # A short sample cannot prove that the work never waits, so the more generous rule applies.
        if service.workers > TOLERANCE * workers_by_cpus(server, max(cpus, 1), "waits"):
            evidence.append(
                _(
                    "{name} has {workers} workers, but may use only {cpus:g} of the CPUs.",
                    name=service.name,
                    workers=service.workers,
                    cpus=round(cpus, 3),
                )
            )
        fitting.append(workers_by_cpus(server, cpus, work_of(service) or "waits"))
    short_of_memory = False
    if (room := service.memory_room) and service.pss and service.worker_private:
        shared = max(service.pss - service.workers * service.worker_private, 0)
        by_memory = max(workers_by_memory(room, service.worker_private, shared), 1)
        fitting.append(by_memory)
        if short_of_memory := service.pss >= MEMORY_FULL * room and by_memory < service.workers:
            evidence.append(_memory(service, service.pss, room, service.worker_private))
    if not evidence:
        return None
    command = f"`dallah plan {server} --pid {service.pid}`"
    setting = f"`{SETTINGS[server].format(min(fitting))}`"
    advice = [_("Start from {setting}.", setting=setting)]
    if server in ONE_AT_A_TIME and not short_of_memory and work_of(service) != "computes":
        advice.append(
            _(
                "No work was seen. If its requests mostly wait for other services, keep the "
                "workers, and run the doctor again under load."
            )
        )
    advice.append(_("{command} gives all the settings, with reasons.", command=command))
    return Finding(
        code="too_many_workers",
        scope="process",
        severity=Severity.WARNING
        if short_of_memory or (service.queued or 0) >= 1
        else Severity.NOTICE,
        title=_("More workers than the CPUs or the memory can carry"),
        evidence=joined(evidence),
        explanation=_(
            "Spare workers add no speed. They take memory and database connections, and under "
            "load they use up a quota sooner. Many servers count the machine's cores, not the "
            "container's share."
        ),
        advice=joined(advice),
        subject=service.name,
        pid=service.pid,
        measures={
            "server": server,
            "workers": service.workers,
            "advised_workers": min(fitting),
            "effective_cpus": service.effective_cpus,
            "pss_bytes": service.pss,
            "memory_bytes": service.memory_room,
        },
    )


def _workers_wait(service: Service) -> bool:
    """True if its workers were seen to wait. They need no CPU, so the CPUs set them no limit."""
    if service.server not in ONE_AT_A_TIME or service.model == "loop":
        return False
    load = load_of(service)
    if load and load.traffic.pending + (load.traffic.rate or 0) > 0:
        # Workers that are seldom all at work do not crowd the CPUs either.
        return load.computing < max(load.inside / 2, TOLERANCE * (service.effective_cpus or 1))
    return service.cores >= 0.05 and work_of(service) == "waits"


def _memory(service: Service, pss: int, room: int, each: int) -> Text:
    return _(
        "With its {workers} workers, {name} holds {pss} of {room} by PSS, and each worker adds "
        "{each}.",
        workers=service.workers,
        name=service.name,
        pss=format_memory(pss),
        room=format_memory(room),
        each=format_memory(each),
    )


def work_of(service: Service) -> Work | None:
    if service.cores < 0.05:
        return "waits"
    if service.duty is None:
        return None
    return "computes" if service.duty >= COMPUTES else "waits"
