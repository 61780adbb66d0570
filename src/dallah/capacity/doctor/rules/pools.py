"""`pool_exhausted`, and `lock_contention` for a lock that is held while its holder waits.

In each case the server has taken in more requests than it can be seen to work on or wait for, so
the rest are held by some limit inside it.
"""

from dallah.capacity.doctor.finding import Finding
from dallah.capacity.doctor.rules.load import (
    DATABASES,
    FULL,
    Load,
    commonest_place,
    name_of,
    with_room,
)
from dallah.capacity.doctor.rules.waiting import MOSTLY, SLOW_MS, SLOW_QUERY_MS, more_at_once
from dallah.capacity.doctor.window import Peer, Place
from dallah.capacity.wording import Text, as_code, joined
from dallah.capacity.wording import gettext_lazy as _

LEAST_HELD, HELD_SHARE = 2, 0.2
LEAST_MS = 50
LEVEL = 0.8  # a count whose mean is this near its peak is at a limit
ANYIO_THREADS = 40
OTHER_THREADS = 5  # uvloop's own, and a watchdog
OUTSIDE_THE_LOCK = _("Do the slow work outside the lock, or give each key a lock of its own.")
_POOL_SETTINGS = {
    "sqlalchemy": "pool_size={}",
    "sqlmodel": "pool_size={}",
    "psycopg_pool": "max_size={}",
    "django": "max_size={}",
    "redis": "max_connections={}",
    "valkey": "max_connections={}",
    "requests": "pool_maxsize={}",
    "urllib3": "maxsize={}",
}


def limit_inside(load: Load) -> Finding | None:
    if load.request_ms < LEAST_MS and load.traffic.request_ms is not None:
        return None
    rules = (
        _file_lock,
        _sqlite_lock,
        _children,
        _by_stacks,
        _libuv,
        _python_threads,
        _by_sockets,
        _never_freed,
    )
    return next(filter(None, (rule(load) for rule in rules)), None)


def _holds_many(load: Load, served: float) -> bool:
    return load.inside - served >= max(LEAST_HELD, HELD_SHARE * load.inside)


def _pool(
    load: Load, title: Text, evidence: Text, advice: list[Text], size: float, where: Place | None
) -> Finding:
    peer = load.peer
    return load.finding(
        "pool_exhausted",
        {"pool_size": round(size)},
        title=title,
        evidence=joined([load.evidence(), evidence]),
        explanation=_(
            "Every place in the pool is taken, so other requests wait for one, however idle the "
            "machine is."
        ),
        advice=joined(advice),
        where=where,
        peer=peer.address if peer and peer.waiting >= MOSTLY * size else None,
    )


def _children(load: Load) -> Finding | None:
    if load.service.server != "php-fpm" or not load.is_queueing:
        return None
    if load.computing >= MOSTLY * load.inside or not (advice := more_at_once(load)):
        return None  # more children would only queue for the CPUs
    evidence = _(
        "On average, {size:.1f} children were busy, and {queued:.1f} requests were waiting for "
        "one.",
        size=load.inside,
        queued=load.queued,
    )
    return _pool(
        load, _("All of PHP-FPM's children are busy"), evidence, [advice], load.inside, None
    )


def _threads_busy(load: Load, size: float, advice: list[Text], where: Place | None) -> Finding:
    evidence = _(
        "The pool kept {size:.0f} of its threads busy, while {held:.0f} more requests waited in "
        "the process.",
        size=size,
        held=max(load.inside - size, 0),
    )
    return _pool(load, _("Every thread of a pool is busy"), evidence, advice, size, where)


def _libuv(load: Load) -> Finding | None:
    service = load.service
    if service.runtime != "node" or not service.pool_threads:
        return None
    size = service.pool_threads * load.workers
    blocked = load.threads("disk", "sleep", "child", "peer")
    if service.helpers_busy + blocked < FULL * size or not _holds_many(load, size):
        return None
    advice = _(
        "Start Node with {setting}. Files, DNS lookups, compression and hashing share these "
        "threads, so quick work waits behind slow work. If the CPUs are full too, hash or "
        "compress less, or elsewhere.",
        setting=as_code(f"UV_THREADPOOL_SIZE={min(with_room(load.inside / load.workers), 1024)}"),
    )
    return _threads_busy(load, size, [advice], commonest_place(service))


def _python_threads(load: Load) -> Finding | None:
    service = load.service
    if service.runtime != "python" or service.model != "loop" or not service.threads:
        return None
    where = commonest_place(service, lambda place: place.thread in ("anyio", "executor"))
    if where:
        each = sum(place.threads for place in service.places if place.thread == where.thread)
    else:
        each = load.threads("peer", "sleep", "child", "disk") / load.workers
    size = each * load.workers
    if each < max(LEVEL * (service.threads - OTHER_THREADS), 0.9) or load.computing > 0.7 * size:
        return None
    if not _holds_many(load, max(size, load.on_peers)):
        return None
    wanted = with_room(load.inside / load.workers)
    if where.thread == "anyio" if where else each >= LEVEL * ANYIO_THREADS:
        setting = f"anyio.to_thread.current_default_thread_limiter().total_tokens = {wanted}"
    else:
        setting = f"ThreadPoolExecutor(max_workers={wanted})"
    advice = [
        _("Enlarge the pool when the application starts: {setting}.", setting=as_code(setting))
    ]
    if where and where.twin:
        advice.append(
            _(
                "Or need no thread at all: use {twin} in an {route} route.",
                twin=as_code(where.twin),
                route="`async def`",
            )
        )
    return _threads_busy(load, size, advice, where)


def _by_stacks(load: Load) -> Finding | None:
    where = commonest_place(load.service, lambda place: place.kind in ("pool", "lock", "semaphore"))
    if not where:
        return None
    held = where.threads * load.workers
    if where.threads < 1 or held < HELD_SHARE * min(load.inside, ANYIO_THREADS * load.workers):
        return None
    if where.kind == "lock":
        return _lock(load, held, where)
    if where.kind == "semaphore":
        return _calls_limited(load, load.peer, where)
    database = next((p for p in load.traffic.peers if p.service in DATABASES), None)
    if database and where.library not in ("requests", "urllib3", "redis", "valkey"):
        in_use = database.waiting + (database.in_transaction or 0)
        return _connections(load, database, in_use if in_use >= 1 else database.open, where)
    return _calls_limited(load, load.peer, where)


def _by_sockets(load: Load) -> Finding | None:
    """Find a limit from the number of calls in flight, which stays level below the demand."""
    peer, rate = load.peer, load.traffic.rate or 0
    if not peer or load.service.model == "processes" or load.computing >= FULL * load.inside:
        return None
    if load.has_unseen_calls or any(
        each.hottest_runnable >= FULL for each in load.service.processes
    ):
        return None
    if not _holds_many(load, load.on_peers + load.threads("sleep", "child", "disk", "running")):
        return None
    level = peer.waiting >= LEVEL * max(peer.most_waiting, 1)
    for each in load.traffic.peers:
        if each.service in DATABASES and _holds_many(load, each.open) and each.open >= 1:
            in_use = each.waiting + (each.in_transaction or 0)
            # A connection that is held outside a transaction looks idle, but caps the other calls.
            if in_use >= LEVEL * each.open or (level and peer.most_waiting == each.most_open > 1):
                return _connections(load, each, each.open, None)
    if not level or peer.calls + peer.opened < rate / 2 or peer.service == "Redis":
        return None
    if peer.reply_ms and peer.reply_ms > load.request_ms:
        return None  # a subscription, or a background thread's long poll
    if peer.most_waiting <= load.workers and peer.service not in DATABASES:
        return _lock(load, load.inside - peer.waiting, None)
    return _calls_limited(load, peer, None)


def _never_freed(load: Load) -> Finding | None:
    if load.traffic.flowing or load.request_ms < SLOW_MS or load.on_peers + load.computing > 0.5:
        return None
    if load.has_unseen_calls:
        return None
    idle = (p for p in load.traffic.peers if p.service in DATABASES and not p.calls)
    database = next((each for each in idle if each.open >= 5), None)
    if not database or not _holds_many(load, 0) or load.threads("sleep", "child") >= 1:
        return None
    return _connections(load, database, database.open, None)


def _connections(load: Load, database: Peer, size: float, where: Place | None) -> Finding:
    others = [each for each in load.traffic.peers if each is not database]
    other = max(others, key=lambda each: each.waiting, default=None)
    evidence = [
        _(
            "Requests held {size:.0f} of the connections to {peer}, and on average {running:.1f} "
            "were running a query.",
            peer=name_of(database),
            size=size,
            running=database.waiting,
        )
    ]
    wanted = with_room(load.inside / load.workers)
    usual = "max: {}" if load.service.runtime == "node" else "pool_size={}"
    setting = _POOL_SETTINGS.get(where.library or "", usual) if where else usual
    larger = _(
        "A larger pool, such as {setting}, helps if the database has room for it: {command}.",
        setting=as_code(setting.format(min(wanted, max(3 * round(size / load.workers), 10)))),
        command="`dallah plan connections`",
    )
    first: Text | None
    if other and other.waiting >= MOSTLY * size:
        evidence.append(_("Their holders were waiting for {peer}.", peer=name_of(other)))
        first = _("Commit and give back the connection before the call to the other service.")
    elif database.waiting >= MOSTLY * size:
        slow = (database.reply_ms or 0) >= SLOW_QUERY_MS
        first = _("Make the queries quicker, or cache their results.") if slow else None
    elif not (database.calls and load.traffic.flowing):
        first = _(
            "Connections seem to be taken and never given back. Release each one on every path, "
            "errors too, as in {how}.",
            how="`finally`",
        )
    else:
        first = _("Commit and give back the connection before any slow work.")
    title = _("Every connection of the database pool is taken")
    return _pool(load, title, joined(evidence), [first, larger] if first else [larger], size, where)


def _calls_limited(load: Load, peer: Peer | None, where: Place | None) -> Finding:
    size = peer.most_waiting if peer and peer.waiting >= 0.5 else 0
    evidence = _("The others waited their turn inside the process.")
    if peer and size:
        limit = _("Calls to {peer} in flight never exceeded {size}.", peer=name_of(peer), size=size)
        evidence = joined([limit, evidence])
    wanted = with_room(load.inside / load.workers)
    if where and where.kind == "semaphore":
        settings = ["Semaphore({})"]
    elif where and where.library in _POOL_SETTINGS:
        settings = [_POOL_SETTINGS[where.library]]
    elif load.service.runtime == "node":
        settings = ["maxSockets: {}", "connections: {}"]
    else:
        settings = ["httpx.Limits(max_connections={})", "TCPConnector(limit={})", "Semaphore({})"]
    advice = _(
        "Raise the limit of the client's pool, if the other side can take it: {settings}.",
        settings=" / ".join(as_code(each.format(wanted)) for each in settings),
    )
    return _pool(load, _("A limit on calls holds requests back"), evidence, [advice], size, where)


def _file_lock(load: Load) -> Finding | None:
    held = load.threads("file_lock")
    if held < max(1, HELD_SHARE * load.inside):
        return None
    file = load.traffic.file or ""
    advice = None
    if "/sess_" in file:
        advice = _(
            "PHP locks a session until its request ends. Call {call} before any slow work.",
            call="`session_write_close()`",
        )
    return _lock(load, held, commonest_place(load.service), advice, file)


def _sqlite_lock(load: Load) -> Finding | None:
    """SQLite waits for its lock by sleeping, so this is a sleep under a database call."""
    held = load.threads("sleep")
    where = commonest_place(load.service)
    if held < max(1, MOSTLY * load.inside) or not where or "sleep" in (where.call or ""):
        return None
    if where.threads * load.workers < MOSTLY * held:
        return None  # other threads do the sleeping
    if where.library not in ("sqlite3", "django", "sqlalchemy", "sqlmodel"):
        return None
    advice = _(
        "SQLite has one writer at a time. Commit before any slow work, and let readers through "
        "with {setting}.",
        setting="`PRAGMA journal_mode=WAL`",
    )
    return _lock(load, held, where, advice)


def _lock(
    load: Load, held: float, where: Place | None, advice: Text | None = None, file: str = ""
) -> Finding:
    evidence = [
        load.evidence(),
        _("On average, {count:.1f} requests were waiting for a lock.", count=held),
    ]
    if file:
        evidence.append(_("It is on the file {file}.", file=file))
    peer = load.peer if load.peer and load.peer.waiting >= 0.5 else None
    if peer:
        evidence.append(_("Its holder was waiting for {peer}.", peer=name_of(peer)))
    return load.finding(
        "lock_contention",
        {"lock_waiters": held},
        title=_("Requests take turns at a lock"),
        evidence=joined(evidence),
        explanation=_("They run one at a time, so more threads or more cores would not help."),
        advice=advice or OUTSIDE_THE_LOCK,
        where=where,
        peer=peer.address if peer else None,
    )
