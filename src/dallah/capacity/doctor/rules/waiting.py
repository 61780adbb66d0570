"""`workers_waiting` and `requests_queueing`: every worker is taken, and by what."""

import math

from dallah.capacity.doctor.finding import Finding
from dallah.capacity.doctor.rules.load import (
    DATABASES,
    QUEUE,
    Load,
    commonest_place,
    name_of,
    with_room,
)
from dallah.capacity.doctor.window import Peer
from dallah.capacity.plan.workers import whole_cpus
from dallah.capacity.wording import Text, as_code, joined
from dallah.capacity.wording import gettext_lazy as _

MOSTLY = 0.5  # of the requests that are being served
SLOW_MS = 2000  # a wait this long is reported even if nobody queues behind it
MAIL_MS = 150
SLOW_CACHE_MS, SLOW_QUERY_MS = 2, 20
IDLE_LOOP_CORES = 0.25
MOST_THREADS = 64
DATABASE_CONNECTIONS = 80  # of the 100 that PostgreSQL allows by default


def workers_waiting(load: Load, slowest_query: str | None, *, cpus_full: bool) -> Finding | None:
    peer = load.peer
    if load.inside < 0.5:
        return None
    if peer and (_holds_up(load, peer) or (cpus_full and _waits_for_local_queries(load, peer))):
        evidence = _(
            "At any moment, about {count:.1f} calls were waiting for a reply from {peer}, and "
            "those calls took about {ms:,.0f} ms each.",
            peer=name_of(peer),
            count=peer.waiting,
            ms=peer.reply_ms or load.request_ms * peer.waiting / load.traffic.pending,
        )
        if slowest_query and peer.service == "PostgreSQL":
            evidence = joined([evidence, _("Its costliest query: {query}", query=slowest_query)])
        title = _("Requests wait for another service")
        return _waiting(load, title, evidence, _advice_on(peer, load), peer)
    kind = max(("sleep", "child", "disk"), key=load.threads)
    if _is_hurting(load) and load.threads(kind) >= MOSTLY * load.inside and _in_requests(load):
        what, advice = _LOCAL[kind]
        evidence = _(
            "At any moment, about {count:.1f} threads were waiting for {what}.",
            what=load.traffic.file if kind == "disk" and load.traffic.file else what,
            count=load.threads(kind),
        )
        title = _("Workers spend their time waiting")
        return _waiting(load, title, evidence, [advice, more_at_once(load)], None)
    return None


_LOCAL = {
    "sleep": (
        _("a sleep to end"),
        _("Take the sleep or the retries out of the request, into a background job."),
    ),
    "child": (
        _("a child process"),
        _("Run that program from a background job, or cache what it makes."),
    ),
    "disk": (_("the disk"), _("Write and sync less often, in batches or from a background job.")),
}


def _in_requests(load: Load) -> bool:
    """True if the threads that sleep, or read a pipe, are not just the server's own timers."""
    if load.service.model == "processes":
        return True  # only their main threads were counted
    if not load.service.places:
        return load.service.server == "gunicorn"
    where = commonest_place(load.service)
    return where is not None and where.threads * load.workers >= MOSTLY * load.inside


def _is_hurting(load: Load) -> bool:
    return load.service.model != "loop" and (load.is_queueing or load.request_ms >= SLOW_MS)


def _holds_up(load: Load, peer: Peer) -> bool:
    reply_ms = peer.reply_ms or 0
    if peer.service == "Redis" and load.service.model == "loop" and peer.calls:
        # One connection carries the commands of many requests, so the count says nothing.
        busy = peer.waiting >= 0.8 * peer.open
        return busy and load.inside >= 2 and reply_ms >= SLOW_CACHE_MS and load.request_ms >= 50
    # However short each wait is, it sets the pace once more requests queue than are served.
    is_backed_up = load.queued >= max(QUEUE, load.inside) and load.service.model != "loop"
    if is_backed_up and _reconnects(load, peer) and peer.waiting >= 0.15 * load.inside:
        return True
    if peer.waiting < MOSTLY * load.inside:
        return False
    if reply_ms > 2 * load.request_ms > 0:
        return False  # longer than a request, so it is some background thread's wait
    if peer.service == "SMTP" and load.request_ms >= MAIL_MS:
        return True
    if is_backed_up and reply_ms >= SLOW_CACHE_MS and peer.waiting >= 0.7 * load.inside:
        return True
    return _is_hurting(load) or min(reply_ms, load.request_ms) >= SLOW_MS


def _waits_for_local_queries(load: Load, peer: Peer) -> bool:
    """True if slow queries on this machine take most of each request's time.

    When they also fill its CPUs, requests queue there, however many workers are free.
    """
    is_local = peer.address.startswith(("127.", "[::1]", "/"))
    is_slow = SLOW_QUERY_MS <= (peer.reply_ms or 0) <= 2 * load.request_ms
    mostly = peer.waiting >= 0.8 * load.inside and load.service.model != "loop"
    return peer.service in DATABASES and is_local and is_slow and mostly


def _reconnects(load: Load, peer: Peer) -> bool:
    """True if each request opens a database connection, for queries that are themselves quick."""
    often = peer.opened >= max((load.traffic.rate or 0) / 2, 10)
    return peer.service in DATABASES and often and (peer.reply_ms or 0) < SLOW_QUERY_MS


def _advice_on(peer: Peer, load: Load) -> list[Text | None]:
    reply_ms, more = peer.reply_ms or 0, more_at_once(load)
    if peer.service == "SMTP":
        return [_("Send the mail from a background job, after the reply has gone."), more]
    if peer.service == "Redis" and reply_ms >= SLOW_CACHE_MS:
        return [
            _(
                "It runs one command at a time, so extra workers would only wait too. List its "
                "slow commands with {command}, and replace those that walk every key, such as "
                "{example}, with a lookup in a set.",
                command="`SLOWLOG GET`",
                example="`KEYS`",
            )
        ]
    if (peer.locked or 0) >= MOSTLY * peer.waiting:
        return [_("Its sessions wait for a lock. Commit before any slow work, such as a call.")]
    if _reconnects(load, peer):
        reuse = _(
            "Each request opens a new connection to the database. Reuse them, through a pool or "
            "persistent connections, such as Django's {setting}.",
            setting="`CONN_MAX_AGE`",
        )
        return [reuse, more]
    if peer.service in DATABASES and (reply_ms >= SLOW_QUERY_MS or peer.reply_ms is None):
        return [
            _(
                "Make the query cheaper, starting from {explain}, or cache its result. Serving "
                "more at once helps only if the database has CPU to spare.",
                explain="`EXPLAIN ANALYZE`",
            ),
            more,
        ]
    return [more, _("Give the call a time-out, and cache its answer if it can be used again.")]


def _waiting(
    load: Load, title: Text, evidence: Text, advice: list[Text | None], peer: Peer | None
) -> Finding:
    return load.finding(
        "workers_waiting",
        {"waiting": peer and peer.waiting, "reply_ms": peer and peer.reply_ms},
        title=title,
        evidence=joined([load.evidence(), evidence]),
        explanation=_(
            "The time goes to waiting, and a worker that waits serves nobody else. A faster "
            "server would change nothing, and fewer workers would make it worse."
        ),
        advice=joined(filter(None, advice)),
        where=commonest_place(load.service, lambda place: place.kind not in ("lock", "pool")),
        peer=peer.address if peer else None,
    )


def more_at_once(load: Load) -> Text | None:
    """Say how this server can serve more requests that wait, if it has a setting for that."""
    service, traffic = load.service, load.traffic
    if service.model == "loop":
        return None
    if service.server == "gunicorn":
        now = service.pool_threads or math.ceil(load.inside / load.workers - 0.1)
        # What a full listen queue turned away cannot be counted.
        demand = traffic.pending * (2 if traffic.overflows else 1)
        # One threaded worker may accept nearly all the connections and keep them, and Gunicorn
        # starts a thread only when it is needed. So each may have them all, if the database can.
        wanted = with_room(demand)
        if load.has_unseen_calls or any(each.service in DATABASES for each in traffic.peers):
            wanted = min(wanted, DATABASE_CONNECTIONS // load.workers)
        return _(
            "Let each worker serve other requests while one waits: {setting}. The code must be "
            "safe in threads, and each thread may open its own database connection.",
            setting=as_code(f"--threads {max(min(wanted, MOST_THREADS), 2 * now, 2)}"),
        )
    count = max(with_room(traffic.pending), 2 * load.workers)
    if service.server == "php-fpm":
        if service.memory_room and service.rss:
            each = service.worker_private or service.rss / service.size
            count = max(min(count, int(0.75 * service.memory_room / each)), load.workers + 1)
        return _(
            "Raise the pool's limit, and reload PHP-FPM: {setting}. Each child takes memory, and "
            "may open its own database connection.",
            setting=as_code(f"pm.max_children = {count}"),
        )
    return _("Give the server enough threads or workers for {count} requests at once.", count=count)


def more_processes(cpus: float | None, server: str | None, workers: int) -> Text:
    """Say how to get more computing done."""
    count = whole_cpus(cpus or 1)
    if count <= workers:
        return _("It has a worker for each CPU, so make that code cheaper, or cache its result.")
    settings = dict.fromkeys(("gunicorn", "uvicorn"), f"`--workers {count}`")
    return _(
        "Run one process for each CPU: {setting}. Then make that code cheaper, or cache its "
        "result.",
        setting=settings.get(server or "", "`dallah plan`"),
    )


def requests_queueing(load: Load) -> Finding | None:
    if not load.is_queueing:
        return None
    service, traffic = load.service, load.traffic
    evidence = [
        _(
            "On average, {queued:.1f} requests were waiting for a worker at {address}, while "
            "{inside:.1f} were being served.",
            address=traffic.address,
            queued=load.queued,
            inside=load.inside,
        )
    ]
    if math.isfinite(load.queue_ms):
        evidence.append(_("Each waited about {ms:,.0f} ms for its turn.", ms=load.queue_ms))
    computes = service.model == "loop" or load.computing >= MOSTLY * max(load.inside, 1)
    processes = more_processes(service.effective_cpus, service.server, load.workers)
    advice = [processes if computes else more_at_once(load) or processes]
    if service.model == "loop" and load.queued >= 0.8 and load.computing < IDLE_LOOP_CORES:
        blocked = _(
            "It uses little CPU, so a blocking call probably holds its event loop. Starting the "
            "program with {command} names the line.",
            command="`dallah watch -- COMMAND`",
        )
        advice = [blocked]
    if service.model != "loop" and load.threads("client") >= MOSTLY * load.workers:
        proxy = _(
            "Slow clients hold its workers. Put a proxy that buffers, such as nginx, in front."
        )
        advice = [proxy, *filter(None, [more_at_once(load)])]
    if traffic.overflows:
        evidence.append(
            _(
                "The listen queue, of length {backlog}, was full, and dropped {count:,} of the "
                "new connections.",
                backlog=traffic.backlog or "?",
                count=traffic.overflows,
            )
        )
        longer = _(
            "A longer listen queue stops the drops, though not the wait: {setting}.",
            setting=as_code(_backlog(service.server, max(2048, 2 * (traffic.backlog or 0)))),
        )
        advice.insert(1 if load.queued >= 1 else 0, longer)
    return load.finding(
        "requests_queueing",
        {"queued": load.queued, "backlog": traffic.backlog, "overflows": traffic.overflows},
        title=_("Requests queue for a worker"),
        evidence=joined(evidence),
        explanation=_(
            "More requests arrive than the workers can take. The application's own timings leave "
            "this wait out, since they start when a worker begins."
        ),
        advice=joined(advice),
        where=commonest_place(service),
    )


def _backlog(server: str | None, length: int) -> str:
    if server in ("gunicorn", "uvicorn"):
        return f"--backlog {length}"
    return f"listen.backlog = {length}" if server == "php-fpm" else f"backlog={length}"
