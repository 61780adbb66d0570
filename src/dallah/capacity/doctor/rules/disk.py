"""`disk_wait`: load that comes from tasks in uninterruptible sleep (state D)."""

from collections.abc import Iterator

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.window import Window
from dallah.capacity.wording import gettext_lazy as _
from dallah.capacity.wording import joined

BLOCKED_THREADS = 0.6
STALLED = 0.25
IOWAIT_CORES = 0.4
STUCK_PROCESSES = 2


def disk_wait(window: Window) -> Iterator[Finding]:
    host = window.host
    blocked, iowait = host.mean("blocked") or 0, host.mean("iowait") or 0
    # Busy CPUs hide iowait, so the pressure figure (PSI) is accepted instead.
    slow = blocked >= BLOCKED_THREADS and (
        (host.io_stalled or 0) >= STALLED or iowait >= IOWAIT_CORES
    )
    # Waits for NFS or a kernel lock also raise the load, but are not counted as I/O.
    if not (host.stuck if window.pid else slow or host.stuck >= STUCK_PROCESSES):
        return
    waiting = max(blocked, host.stuck)
    evidence = [
        _(
            "On average, {waiting:.1f} tasks were waiting for I/O (state D). The CPUs were only "
            "{share:.0%} busy.",
            waiting=waiting,
            share=busy / host.cpus,
        )
        if (busy := host.mean("busy")) is not None and busy < 0.7 * host.cpus
        else _("On average, {waiting:.1f} tasks were waiting for I/O (state D).", waiting=waiting)
    ]
    if host.load is not None:
        evidence.append(_("The load average is {load:.1f}.", load=host.load))
    if host.io_stalled:
        evidence.append(
            _("Some task waited for I/O {share:.0%} of the time.", share=host.io_stalled)
        )
    if names := ", ".join(each.name for each in window.services if each.stuck):
        evidence.append(_("They belong to {names}.", names=names))
    yield Finding(
        code="disk_wait",
        scope="host",
        severity=Severity.CRITICAL if waiting >= 4 * host.cpus else Severity.WARNING,
        title=_("Tasks are waiting for the disk"),
        evidence=joined(evidence),
        explanation=_(
            "Linux counts tasks that wait for a disk or a network file system as load. They use "
            "no CPU, so more cores would change nothing."
        ),
        advice=_(
            "Find who reads and writes with {command}. Look for a table scan, a backup or a hung "
            "mount. Then add memory for the page cache, or take a faster disk.",
            command="`pidstat -d 1`",
        ),
        measures={"waiting_tasks": waiting, "load": host.load, "io_stalled_share": host.io_stalled},
    )
