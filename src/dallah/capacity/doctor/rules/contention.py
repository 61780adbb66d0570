"""`gil_contention` and `lock_contention`: Python threads that run one at a time.

The sign is that some thread always wants a CPU, yet most of them sleep, and together they never
exceed one core. Testing for "about one core" would fail on a busy machine, where they get less.
"""

from dataclasses import replace

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.rules.load import commonest_place, load_of
from dallah.capacity.doctor.rules.pools import OUTSIDE_THE_LOCK
from dallah.capacity.doctor.rules.waiting import more_processes
from dallah.capacity.doctor.window import Process, Service, ThreadWaits
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

LEAST_LOOKS = 4
OCCUPIED = 0.8
LEAST_CORES, NEARLY_A_CORE, MOST_CORES = 0.1, 0.7, 1.25
ONE_THREADS_SHARE = 0.85  # above this, the other threads only wake occasionally
GIL_WAITERS, LOCK_WAITERS = 0.25, 0.5
# Per thread and second. A thread that waits for the GIL wakes every 5 ms, and a far higher rate
# suggests message passing.
LEAST_SLEEPS, MOST_SLEEPS = 90, 5000
WORK_A_SLEEP = 100e-6  # CPU seconds per wake-up; a thread that only polls uses less


def contention(service: Service) -> Finding | None:
    found = (_of(each, each.crowd, service) for each in service.processes if each.crowd)
    finding = next(filter(None, found), None)
    load = load_of(service)
    if finding is None or (load and load.is_prompt):
        return None
    if finding.code == "lock_contention":
        where = commonest_place(service, lambda place: place.kind == "lock")
        return replace(finding, where=where, advice=OUTSIDE_THE_LOCK if where else finding.advice)
    if load and load.traffic.pending:
        advice = more_processes(service.effective_cpus, service.server, load.workers)
        finding = replace(finding, advice=advice)
    return replace(
        finding, where=commonest_place(service, lambda p: not p.kind and p.call != "time.sleep")
    )


def _of(process: Process, crowd: ThreadWaits, service: Service) -> Finding | None:
    name, load = service.name, load_of(service)
    if crowd.looks < LEAST_LOOKS or crowd.occupied < OCCUPIED * crowd.looks:
        return None
    if process.cores < LEAST_CORES or process.hottest_cores > ONE_THREADS_SHARE * process.cores:
        return None
    gil, lock = crowd.gil_waiters, crowd.lock_waiters
    if gil is None or lock is None:
        return _either(process, name) if _take_turns(process) else None
    if load and load.traffic.pending:
        # In a server, a thread that wants a lock or the GIL has a request.
        working = (load.inside - load.on_peers) / load.workers
        lock = min(lock, max(working - gil - 1, 0))
        # On a crowded machine, most of the threads that want the GIL are seen waiting for a CPU.
        if gil >= 2 * GIL_WAITERS and working >= 3 and lock < working / 2 and _works(process):
            return _gil(process, name, gil)
    # A pool's idle threads also sleep on a futex, so lock waiters count only if they far outnumber
    # GIL waiters.
    if lock >= max(LOCK_WAITERS, 3 * gil) and _take_turns(process):
        return _lock(process, name, lock)
    if (gil >= 1 and _works(process)) or (gil >= GIL_WAITERS and _take_turns(process)):
        return _gil(process, name, gil)
    return None


def _works(process: Process) -> bool:
    return process.cores >= min(NEARLY_A_CORE, WORK_A_SLEEP * (process.sleeps or 0))


def _take_turns(process: Process) -> bool:
    threads = process.working_threads
    if threads < 2 or process.cores > MOST_CORES or process.runnable < 0.75 or not _works(process):
        return False
    sleeps = (process.sleeps or 0) / threads
    if sleeps >= LEAST_SLEEPS:
        return sleeps <= MOST_SLEEPS
    # The threads take long turns. This needs nearly a whole core, since on a crowded machine
    # threads that wait for I/O look the same.
    return process.cores >= NEARLY_A_CORE and threads - process.runnable >= 0.5


def _gil(process: Process, name: str, waiters: float) -> Finding:
    waiting = _("On average, {waiters:.1f} threads were waiting for the GIL.", waiters=waiters)
    return Finding(
        code="gil_contention",
        scope="process",
        severity=Severity.WARNING,
        title=_("Threads are queueing for Python's GIL"),
        evidence=joined([_together(process, name), waiting]),
        explanation=_(
            "Only one thread of a process runs Python code at a time. More threads or more cores "
            "only lengthen the queue."
        ),
        advice=_use_processes(),
        subject=name,
        pid=process.pid,
        measures={"cores": process.cores, "gil_waiters": waiters, "certain": True},
    )


def _either(process: Process, name: str) -> Finding:
    waiting = _(
        "They wait for the GIL or a lock: telling which takes ptrace rights, so run as root to see."
    )
    return Finding(
        code="gil_contention",
        scope="process",
        severity=Severity.WARNING,
        title=_("Threads are queueing for the GIL or a lock"),
        evidence=joined([_together(process, name), waiting]),
        explanation=_("They run one at a time, so more threads or more cores would not help."),
        advice=joined(
            [_("Whether it is the GIL or a lock, processes share neither."), _use_processes()]
        ),
        subject=name,
        pid=process.pid,
        measures={"cores": process.cores, "gil_waiters": None, "certain": False},
    )


def _lock(process: Process, name: str, waiters: float) -> Finding:
    command = f"`py-spy dump --pid {process.pid}`"
    waiting = _(
        "On average, {waiters:.1f} threads were waiting for a lock other than the GIL.",
        waiters=waiters,
    )
    return Finding(
        code="lock_contention",
        scope="process",
        severity=Severity.WARNING,
        title=_("Threads are queueing for a lock in the application"),
        evidence=joined([_together(process, name), waiting]),
        explanation=_("They run one at a time, so more threads or more cores would not help."),
        advice=_(
            "Find the lock with {command}. Do the slow work outside it, or give each key a lock "
            "of its own.",
            command=command,
        ),
        subject=name,
        pid=process.pid,
        measures={"cores": process.cores, "lock_waiters": waiters},
    )


def _together(process: Process, name: str) -> Text:
    return _(
        "The threads of {name} always had work, yet together used {cores:.2f} cores.",
        name=name,
        cores=process.cores,
    )


def _use_processes() -> Text:
    return _(
        "Compute in processes instead of threads, one for each CPU: {how}. Keep threads for work "
        "that waits.",
        how="gunicorn --workers, ProcessPoolExecutor",
    )
