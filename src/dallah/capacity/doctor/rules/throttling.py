"""`cpu_throttled`: a slow container on an idle server."""

from collections.abc import Iterator

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.window import CpuQuota, Window
from dallah.capacity.wording import gettext_lazy as _
from dallah.capacity.wording import joined

# Idle periods are not counted, so a share of the periods alone would blame a single burst.
SHARE_OF_PERIODS = 0.2
SHARE_OF_TIME = 0.05
LEAST_PERIODS = 2


def is_throttled(quota: CpuQuota, seconds: float) -> bool:
    least = max(SHARE_OF_PERIODS * (quota.periods or 0), LEAST_PERIODS)
    stopped = quota.throttled_seconds or 0
    return (quota.throttled_periods or 0) >= least and stopped >= SHARE_OF_TIME * seconds


def throttling(window: Window) -> Iterator[Finding]:
    for quota in window.quotas:
        if is_throttled(quota, window.seconds):
            yield _finding(quota, window)


def _finding(quota: CpuQuota, window: Window) -> Finding:
    evidence = [
        _(
            "The cgroup {cgroup} has a quota of {cpus:g} CPUs. It was stopped in {stopped} of "
            "{periods} periods, for {seconds:.1f} s summed over the CPUs.",
            cgroup=quota.cgroup,
            cpus=round(quota.cpus, 3),
            stopped=quota.throttled_periods,
            periods=quota.periods,
            seconds=quota.throttled_seconds,
        )
    ]
    if (busy := window.host.mean("busy")) is not None:
        idle = max(1 - busy / window.host.cpus, 0)
        evidence.append(_("Meanwhile the machine was {share:.0%} idle.", share=idle))
    mostly = (quota.throttled_seconds or 0) >= window.seconds / 2
    return Finding(
        code="cpu_throttled",
        scope="process",
        severity=Severity.CRITICAL if mostly else Severity.WARNING,
        title=_("A CPU quota keeps stopping it"),
        evidence=joined(evidence),
        explanation=_(
            "Once it has used its share of each {period:g} ms, the kernel stops all its threads "
            "until the next period, even if the machine is idle. A bigger server would not help.",
            period=quota.period_ms,
        ),
        advice=_(
            "Raise or remove the quota: {where}. If it must stay, size workers and threads for "
            "it with {command}.",
            where="docker --cpus, limits.cpu, CPUQuota",
            command="`dallah plan`",
        ),
        subject=quota.subject,
        pid=quota.pid,
        measures={
            "cgroup": quota.cgroup,
            "quota_cpus": quota.cpus,
            "periods": quota.periods,
            "throttled_periods": quota.throttled_periods,
            "throttled_seconds": quota.throttled_seconds,
        },
    )
