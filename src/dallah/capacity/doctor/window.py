"""A window is a few seconds of measurements: the rules' input, and what a recording stores.

These fields are the recording's format, so a new one needs a default. None means that a value could
not be read. CPU time is in cores: 0.5 is half of one core for the whole window.
"""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Point:
    """The whole machine's load for about a second, excluding the doctor's own."""

    seconds: float
    busy: float | None = None
    steal: float | None = None
    iowait: float | None = None
    running: float | None = None  # threads on a CPU or queued for one
    blocked: float | None = None  # threads waiting for I/O
    memory_used: float | None = None  # share of the total that is not available


@dataclass(frozen=True, kw_only=True)
class Host:
    cpus: int
    points: list[Point]
    niced: float | None = None  # the part of `busy` that yields to other work
    load: float | None = None
    switches: float | None = None  # per second
    stuck: int = 0  # processes in state D at both ends of the window
    io_stalled: float | None = None  # share of the time in which some task waited
    memory_stalled: float | None = None
    memory_bytes: int | None = None
    swapped_in: float | None = None  # bytes a second
    swapped_out: float | None = None
    oom_kills: int | None = None

    def mean(self, name: str) -> float | None:
        known = [(v, p.seconds) for p in self.points if (v := getattr(p, name)) is not None]
        seconds = sum(each for _, each in known)
        return sum(float(value) * each for value, each in known) / seconds if seconds else None


@dataclass(frozen=True, kw_only=True)
class Loop:
    """The totals of many samples ("looks") of the thread that runs an event loop."""

    looks: int
    computing: int  # samples in which it ran, or was queued for a CPU
    waiting: int | None  # samples in which it slept anywhere but in its own epoll
    stalls: int  # periods of 100 ms or more in which it never returned to epoll
    stalled_seconds: float
    longest_seconds: float
    woke: bool
    bare: bool = False  # an asyncio loop with no socket to serve, which may not be running at all


@dataclass(frozen=True, kw_only=True)
class ThreadWaits:
    """The totals of many samples ("looks") of all the threads of a Python process."""

    looks: int
    occupied: int  # samples in which some thread ran, or wanted to
    gil_waiters: float | None  # threads, on average
    lock_waiters: float | None  # working threads that waited on any other futex, on average


@dataclass(frozen=True, kw_only=True)
class Process:
    pid: int
    cores: float
    working_threads: int = 0
    runnable: float = 0  # working threads on a CPU or queued for one, on average
    sleeps: float | None = None  # the working threads' voluntary switches per second
    hottest_cores: float = 0  # of its busiest thread
    hottest_runnable: float = 0
    loop: Loop | None = None
    crowd: ThreadWaits | None = None


@dataclass(frozen=True, kw_only=True)
class Peer:
    """An address that a service connects to. Counts are of connections, on average."""

    address: str
    service: str | None = None  # PostgreSQL, Redis, or the name of the local program behind it
    open: float = 0
    most_open: int = 0
    waiting: float = 0  # for a reply
    most_waiting: int = 0
    reply_ms: float | None = None
    calls: float = 0  # per second; a lower bound if its connections are short-lived
    opened: float = 0  # per second
    in_transaction: float | None = None  # idle in one, by the titles of PostgreSQL's processes
    locked: float | None = None  # waiting for a lock, likewise


@dataclass(frozen=True, kw_only=True)
class Traffic:
    """The requests of a service, as its sockets show them. Counts are averages."""

    address: str  # its busiest listener; empty if it has none
    rate: float | None = None  # requests a second
    connections: float = 0
    pending: float = 0  # requests that have arrived and are not yet answered
    unaccepted: float = 0  # those of them in the listen queue
    unread: float = 0  # those of them that are accepted, but not yet read
    request_ms: float | None = None  # from arrival to reply, of the requests that samples met
    unread_ms: float | None = None  # how long a typical unaccepted or unread one waits to be read
    backlog: int | None = None
    overflows: int = 0  # connections that the full listen queue turned away
    flowing: float = 0  # share of the samples since whose predecessor some request was answered
    certain: bool = True  # if false, the sockets were attributed by user, cgroup and port
    peers: list[Peer] = field(default_factory=list)
    # Threads by what they were doing: running, gil, lock, peer, client, sleep, child, disk or
    # file_lock. Idle threads are left out, except that those of a pool look like `lock`.
    threads: dict[str, float] | None = None
    file: str | None = None  # the one that `disk` or `file_lock` waited for

    @property
    def mean_ms(self) -> float | None:
        """The mean time of a request, as its clients would measure it.

        `request_ms` overstates it when times vary, since samples mostly meet the slow requests.
        Little's law does not, but overstates it when few requests end within the window.
        """
        if self.rate and self.request_ms:
            return min(self.request_ms, self.pending / self.rate * 1000)
        return self.request_ms


@dataclass(frozen=True, kw_only=True)
class Place:
    """A line of the application's own code at which threads were seen. No source text is kept."""

    file: str
    line: int
    function: str
    call: str | None = None
    library: str | None = None
    twin: str | None = None  # the call's asynchronous form
    kind: str | None = None  # pool, lock, semaphore or mail, if that is what it waits for
    thread: str = "main"  # main, anyio, executor, worker or background
    threads: float = 0  # on average, in one process


@dataclass(frozen=True, kw_only=True)
class Trend:
    """Readings of one quantity, which may have begun before the window."""

    seconds: list[float]
    values: list[int]


@dataclass(frozen=True, kw_only=True)
class Descriptors:
    """The open files of the process that has the most."""

    pid: int
    open: int
    limit: int | None = None
    trend: Trend | None = None  # without its clients' live connections
    kind: str | None = None  # the commonest: client, closed, peer, socket, file, pipe or other
    target: str | None = None  # their address, file or folder
    alike: int = 0


@dataclass(frozen=True, kw_only=True)
class Service:
    """A program and its workers. Its command line is never kept."""

    name: str
    pid: int
    runtime: str | None = None  # python, node
    server: str | None = None  # gunicorn, uvicorn, php-fpm, nginx, node
    size: int = 1  # processes
    workers: int = 0
    cores: float = 0
    queued: float | None = None  # threads waiting for a CPU, on average
    duty: float | None = None  # share of the time that its working threads want a CPU
    full_threads: int = 0
    switches: float | None = None  # per second
    stuck: int = 0
    stopped: list[int] = field(default_factory=list)  # pids in state T at both ends of the window
    allowed_cpus: int | None = None
    effective_cpus: float | None = None
    memory_room: int | None = None  # its limit, or the machine's memory
    rss: int = 0  # summed, so only an upper bound
    pss: int | None = None
    worker_private: int | None = None
    opaque: bool = False  # its threads' waits could not be read
    processes: list[Process] = field(default_factory=list)  # the few that matter
    model: str | None = None  # how it takes requests: processes, threads or loop
    threads: int | None = None  # in each worker, apart from the main thread
    pool_threads: int | None = None  # in each worker: Gunicorn's --threads, or libuv's pool
    helpers_busy: float = 0  # threads other than the main ones that want a CPU, on average
    traffic: Traffic | None = None
    places: list[Place] = field(default_factory=list)  # the commonest first
    memory: Trend | None = None  # the anonymous memory of the process that grew most, in bytes
    descriptors: Descriptors | None = None
    gaps: list[str] = field(default_factory=list)  # see rules/blind_spots.py


@dataclass(frozen=True, kw_only=True)
class CpuQuota:
    cgroup: str
    subject: str  # the busiest service under it
    pid: int
    members: list[int]  # the pids of the services under it
    cpus: float
    period_ms: float
    periods: int | None = None
    throttled_periods: int | None = None
    throttled_seconds: float | None = None


@dataclass(frozen=True, kw_only=True)
class MemoryCap:
    cgroup: str
    subject: str
    pid: int
    limit: int
    used: int | None = None
    oom_kills: int | None = None  # in this window
    earlier_oom_kills: int | None = None


@dataclass(frozen=True, kw_only=True)
class Window:
    start: float  # Unix time
    seconds: float
    host: Host
    pid: int | None = None  # the process named with --pid
    master: int | None = None  # the server's main process, if `pid` is only one of its workers
    services: list[Service] = field(default_factory=list)
    quotas: list[CpuQuota] = field(default_factory=list)
    memory_caps: list[MemoryCap] = field(default_factory=list)
    database: list[dict[str, Any]] = field(default_factory=list)  # the probe's samples
    found_database: str | None = None  # the address of one that was found without --database
    gaps: list[str] = field(default_factory=list)  # see rules/blind_spots.py
