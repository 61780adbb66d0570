"""`memory_pressure`: swapping, OOM kills, and use near a limit."""

from collections.abc import Iterator

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.window import MemoryCap, Window
from dallah.capacity.sizes import format_memory
from dallah.capacity.wording import Text, joined
from dallah.capacity.wording import gettext_lazy as _

NEAR_LIMIT = 0.9
MACHINE_FULL = 0.95
STALLED = 0.1
# A slow rate of swapping out alone is only the kernel evicting unused pages.
SWAPPED_IN, SWAPPED_OUT = 2**20, 8 * 2**20


def memory_pressure(window: Window) -> Iterator[Finding]:
    capped = [finding for cap in window.memory_caps if (finding := _of_cap(cap))]
    yield from capped
    host, evidence = window.host, []
    # The machine's counter includes kills at a container's limit, which are reported above.
    kills = (host.oom_kills or 0) - sum(cap.oom_kills or 0 for cap in window.memory_caps)
    used = host.mean("memory_used") or 0
    swapped_in, swapped_out = host.swapped_in or 0, host.swapped_out or 0
    if swapped_in >= SWAPPED_IN or swapped_out >= SWAPPED_OUT:
        evidence.append(
            _(
                "Each second {read} came in from swap, and {written} went out.",
                read=format_memory(swapped_in),
                written=format_memory(swapped_out),
            )
        )
    if used >= MACHINE_FULL:
        evidence.append(_("Only {share:.1%} of the memory is available.", share=1 - used))
    others = not window.pid and not capped  # otherwise the next two may be caused by one container
    if (host.memory_stalled or 0) >= STALLED and (others or evidence):
        evidence.append(
            _("Some task waited for memory {share:.0%} of the time.", share=host.memory_stalled)
        )
    if killed := kills > 0 and bool(not window.pid or evidence):
        evidence.insert(0, _killed(kills))
    if evidence:
        yield Finding(
            code="memory_pressure",
            scope="host",
            severity=Severity.CRITICAL if killed else Severity.WARNING,
            title=_("Memory is running out"),
            evidence=joined([*evidence, *_largest(window)]),
            explanation=_(
                "Short of memory, the kernel drops its file cache, then swaps, and at last kills "
                "a process."
            ),
            advice=_("Run fewer workers or shrink caches, and look for a leak. Then add memory."),
            measures={
                "used_share": host.mean("memory_used"),
                "swapped_in_bytes_a_second": host.swapped_in,
                "swapped_out_bytes_a_second": host.swapped_out,
                "oom_kills": host.oom_kills,
            },
        )


def _of_cap(cap: MemoryCap) -> Finding | None:
    near = cap.used is not None and cap.used >= NEAR_LIMIT * cap.limit
    if not (near or cap.oom_kills or cap.earlier_oom_kills):
        return None
    evidence = [
        _(
            "The cgroup {cgroup} uses {used} of its {limit}.",
            cgroup=cap.cgroup,
            used="?" if cap.used is None else format_memory(cap.used),
            limit=format_memory(cap.limit),
        )
    ]
    if cap.oom_kills:
        evidence.append(_killed(cap.oom_kills))
    if cap.earlier_oom_kills:
        evidence.append(
            _(
                "The OOM killer has already ended {kills} of its processes.",
                kills=cap.earlier_oom_kills,
            )
        )
    severity = Severity.WARNING if near else Severity.NOTICE
    return Finding(
        code="memory_pressure",
        scope="host",
        severity=Severity.CRITICAL if cap.oom_kills else severity,
        title=_("A memory limit is too tight"),
        evidence=joined(evidence),
        explanation=_(
            "At its limit a container has a process killed, even with memory free on the machine."
        ),
        advice=_(
            "Run fewer workers or shrink caches, and look for a leak. Then raise the limit: "
            "{where}.",
            where="docker --memory, limits.memory, MemoryMax",
        ),
        subject=cap.subject,
        pid=cap.pid,
        measures={
            "cgroup": cap.cgroup,
            "limit_bytes": cap.limit,
            "used_bytes": cap.used,
            "oom_kills": cap.oom_kills,
            "earlier_oom_kills": cap.earlier_oom_kills,
        },
    )


def _killed(kills: int) -> Text:
    return _("The kernel killed {kills} of the processes for lack of memory.", kills=kills)


def _largest(window: Window) -> list[Text]:
    most = max(window.services, key=lambda each: each.rss, default=None)
    if not most or most.rss < (window.host.memory_bytes or 0) / 5:
        return []
    return [_("{name} (pid {pid}) is the largest of those examined.", name=most.name, pid=most.pid)]
