"""`memory_growth` and `descriptors_exhausted`: something is taken and never given back."""

from itertools import pairwise

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.window import Descriptors, Service, Trend
from dallah.capacity.sizes import format_memory
from dallah.capacity.wording import Text, duration, joined
from dallah.capacity.wording import gettext_lazy as _

MIB = 2**20
LEAST_SECONDS = 4
PARTS = 4
# V8 enlarges its heap in steps for some time before it collects all of it.
LEAST_BYTES, LEAST_NODE_BYTES = 8 * MIB, 64 * MIB
SOON_SECONDS, FAR_SECONDS = 600, 7 * 86400
LEAST_FILES = 30
NEARLY_ALL = 0.9


def steady_rise(trend: Trend | None, least: float) -> float | None:
    """Return the rise per second, if it lasts to the end. A warm-up slows; a leak does not.

    Each part of the trend is judged by its lowest reading, which garbage does not raise.
    """
    if not trend or len(trend.values) != len(trend.seconds) or len(trend.values) < 2 * PARTS:
        return None
    length, readings = trend.seconds[-1], list(zip(trend.seconds, trend.values, strict=True))
    if length < LEAST_SECONDS or trend.values[-1] - trend.values[0] < least:
        return None
    starts = [length * part / PARTS for part in range(PARTS)]
    floors = [min(value for at, value in readings if at >= start) for start in starts]
    top = max(value for at, value in readings if at >= starts[-1])
    rises = [after - before for before, after in pairwise([*floors, top])]
    if min(rises) <= 0 or min(rises[-2:]) < 0.4 * sum(rises) / PARTS:
        return None
    return sum(rises[-2:]) / (2 * length / PARTS)


def memory_growth(service: Service) -> Finding | None:
    trend, room = service.memory, service.memory_room
    rise = steady_rise(trend, LEAST_NODE_BYTES if service.runtime == "node" else LEAST_BYTES)
    if not trend or not rise:
        return None
    evidence = [
        _(
            "A process of {name} grew from {first} to {last} in {length}, and was still growing.",
            name=service.name,
            first=format_memory(trend.values[0]),
            last=format_memory(trend.values[-1]),
            length=duration(trend.seconds[-1]),
        )
    ]
    left = max(room - service.rss, 0) / rise / max(service.workers, 1) if room else None
    if left is not None and room:
        if left > FAR_SECONDS:
            return None
        evidence.append(_time_left(format_memory(room), left))
    tool = {"python": "`tracemalloc`", "node": "`--heapsnapshot-signal=SIGUSR2`"}
    advice = [
        _(
            "Look for a cache, list or map that only grows, and bound it: evict old entries, as an "
            "LRU cache does."
        )
    ]
    if service.runtime in tool:
        advice.append(_("{tool} shows what holds the memory.", tool=tool[service.runtime]))
    restart = {"gunicorn": "--max-requests 1000", "php-fpm": "pm.max_requests = 500"}
    if service.server in restart:
        setting = f"`{restart[service.server]}`"
        advice.append(_("Until then, {setting} renews the workers in time.", setting=setting))
    return Finding(
        code="memory_growth",
        scope="process",
        severity=Severity.CRITICAL
        if left is not None and left < SOON_SECONDS
        else Severity.WARNING,
        title=_("Memory keeps growing"),
        evidence=joined(evidence),
        explanation=_(
            "At its limit the process is killed. A large cache that is still filling looks the "
            "same, and a longer sample tells the two apart."
        ),
        advice=joined(advice),
        subject=service.name,
        pid=service.pid,
        measures={"bytes_a_second": rise, "bytes": trend.values[-1], "seconds_left": left},
    )


def _time_left(limit: str, seconds: float) -> Text:
    return _("At this rate it reaches {limit} in {length}.", limit=limit, length=duration(seconds))


def descriptors_exhausted(service: Service) -> Finding | None:
    files = service.descriptors
    if not files or not files.limit:
        return None
    full = files.open >= NEARLY_ALL * files.limit
    rise = steady_rise(files.trend, LEAST_FILES) if files.kind != "client" else None
    left = 0 if full else (files.limit - files.open) / rise if rise else None
    if left is None or left > FAR_SECONDS:
        return None
    evidence = [
        _(
            "{name} has {open:,} files and sockets open, and its limit is {limit:,}.",
            name=service.name,
            open=files.open,
            limit=files.limit,
        )
    ]
    if not full:
        evidence.append(_time_left(f"{files.limit:,}", left))
    if files.kind:
        evidence.append(_("{count:,} of them are {what}.", count=files.alike, what=_what(files)))
    limit = f"`ulimit -n {max(65536, 2 * files.limit)}`, `LimitNOFILE`"
    if files.kind == "client":
        advice = _("Raise the limit: {setting}. Close idle connections sooner, too.", setting=limit)
    else:
        advice = _(
            "Close each one after use, on errors too, or open one and share it. A higher limit "
            "only delays the failure."
        )
    opens = ("open", "Handler", "onnect", "socket", "Client", "Session")
    return Finding(
        code="descriptors_exhausted",
        scope="process",
        severity=Severity.CRITICAL if full else Severity.WARNING,
        title=_("It has run out of file descriptors")
        if full
        else _("File descriptors are leaking"),
        evidence=joined(evidence),
        explanation=_(
            "At the limit it can accept no connection and open no file, so requests fail."
        ),
        advice=advice,
        subject=service.name,
        pid=files.pid,
        measures={"open": files.open, "limit": files.limit, "seconds_left": left},
        where=next((p for p in service.places if any(w in (p.call or "") for w in opens)), None),
        peer=files.target if files.kind == "peer" else None,
    )


def _what(files: Descriptors) -> Text:
    return {
        "client": _("clients' connections"),
        "closed": _("connections that their clients have closed"),
        "peer": _("connections to {target}", target=files.target),
        "socket": _("sockets"),
        "pipe": _("pipes"),
    }.get(files.kind or "", _("open on {target}", target=files.target))
