"""Wording that the terminal and the HTML report share."""

from datetime import UTC, datetime

from dallah.capacity.doctor.comparison import figure
from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.doctor.sizing import LEAST_SIZING_SECONDS
from dallah.capacity.doctor.summary import FindingHistory, ServiceUse, Summary
from dallah.capacity.doctor.window import Place
from dallah.capacity.invocation import has_command
from dallah.capacity.wording import Text, as_code, duration, joined
from dallah.capacity.wording import gettext_lazy as _

MOST_SPELLS = 3
SEVERITIES = {
    Severity.CRITICAL: _("Critical problem"),
    Severity.WARNING: _("Warning sign"),
    Severity.NOTICE: _("Worth knowing"),
}
WORK = {"computes": _("computes"), "waits": _("waits"), None: _("not seen")}
SERVICES, UNKNOWN, SIZING = _("Services examined"), _("Not seen"), _("Which server to take")
EXAMINED, COMPARED = _("What was examined"), _("Compared with before")
COLUMNS = _("Program"), _("Process id"), _("Processes"), _("Cores used"), _("Mostly")
# The experiments of `dallah lab` that show each finding, the most direct first.
SHOWN_BY = {
    "cpu_saturated": ("load-average", "more-threads", "cache-aside"),
    "disk_wait": ("load-average",),
    "context_switching": ("more-threads", "many-waits"),
    "cpu_throttled": ("throttling", "cpu-count"),
    "single_core": ("cpu-bound",),
    "gil_contention": ("cpu-bound", "io-bound"),
    "lock_contention": ("more-threads",),
    "loop_blocked": ("blocked-loop", "loop-order"),
    "too_many_workers": ("waiting-workers", "more-threads", "cpu-count", "many-waits"),
    "workers_waiting": ("waiting-workers",),
    "db_connections": ("connections",),
}


def verdict(summary: Summary) -> Text:
    if summary.seen:
        return _("Findings ({count}), worst first", count=len(summary.seen))
    if summary.ended_too_soon:
        return _("The process ended too soon to be judged. If it restarted, give its new id.")
    if summary.is_too_short:
        return _("The sample was too short to tell. Let the doctor run for five seconds.")
    if summary.ended:
        return _("Found nothing wrong until the process ended. Its log may say why it did.")
    servers = [each for each in summary.services if each.address]
    if servers and not any(map(_had_requests, servers)):
        return _("Found nothing wrong, but saw no request. Run it again while the trouble lasts.")
    if summary.pid and not servers and not summary.lacks("connections"):
        return _("Found nothing wrong, but saw no server in this process. Is it the right one?")
    if summary.unknown:
        return _("Found nothing wrong in what could be seen.")
    return _("Found nothing wrong.")


def _had_requests(service: ServiceUse) -> bool:
    return bool(service.requests_a_second or service.pending)


def examined(summary: Summary) -> list[Text]:
    """Say what was looked at, so that a clean report can be taken for what it is worth."""
    if summary.lacks("too_short"):
        return [_("Only the numbers of workers, open files and connections were examined.")]
    lines = [_("The machine's CPU, memory and disks, and its programs' limits and threads.")]
    for each in summary.services:
        if not each.address:
            continue
        names = {"name": each.name, "address": each.address}
        if not _had_requests(each):
            lines.append(_("{name} at {address}: no request came.", **names))
            continue
        rate = "?" if each.requests_a_second is None else figure(each.requests_a_second)
        lines.append(
            _(
                "{name} at {address}: its queue, outgoing calls, memory and open files. It served "
                "{rate} requests a second, and each took about {ms} ms.",
                rate=rate,
                ms=figure(max(each.request_ms or 0, 1)),
                **names,
            )
        )
    if not (summary.ended_too_soon or any(each.address for each in summary.services)):
        lines.append(_("No requests were examined, since no application was seen to listen."))
    for address in summary.databases:
        name = f"PostgreSQL {address}".strip()
        lines.append(_("{name}: its connections, queries, scans and locks.", name=name))
    if not summary.databases and summary.pid:
        lines.append(_("No database was examined. {database} names one.", database="`--database`"))
    elif not summary.databases:
        lines.append(
            _(
                "No database was examined. {pid} finds an application's PostgreSQL, and "
                "{database} names one.",
                pid="`--pid`",
                database="`--database`",
            )
        )
    if summary.too_short_to_size:
        lines.append(
            _(
                "No server size is advised, because that takes a recording of at least {length}.",
                length=duration(LEAST_SIZING_SECONDS),
            )
        )
    return lines


def _where(place: Place) -> Text:
    names = {"place": f"`{place.file}:{place.line}`", "function": f"`{place.function}`"}
    if not place.call:
        return _("{place}, in {function}", **names)
    return _("{place}, in {function}, calling {call}", call=as_code(place.call), **names)


def sampled(summary: Summary) -> Text:
    return _(
        "Sampled a {cpus}-CPU machine for {length}, {span}.",
        length=duration(summary.seconds),
        span=_span(summary.first, summary.last),
        cpus=summary.cpus,
    )


def subject(finding: Finding) -> str:
    return f"{finding.subject} (pid {finding.pid})" if finding.pid else finding.subject


def details(seen: FindingHistory, *, dated: bool) -> list[tuple[Text, Text]]:
    finding = seen.finding
    rows = [(_("Evidence"), finding.evidence)]
    if finding.symptom_of:
        cause = _("This follows from {code}, so fix that.", code=as_code(finding.symptom_of))
        rows.append((_("The fix"), cause))
    else:
        rows += [(_("Where"), _where(finding.where))] if finding.where else []
        rows += [(_("Meaning"), finding.explanation), (_("The fix"), finding.advice)]
    return [*rows, (_("Seen at"), _when(seen))] if dated else rows


def _when(seen: FindingHistory) -> Text:
    longest = sorted(seen.spells, key=lambda spell: spell[0] - spell[1])[:MOST_SPELLS]
    spans = joined((_span(*spell) for spell in sorted(longest)), "; ")
    if more := len(seen.spells) - len(longest):
        return _(
            "{spans}, and {more} more of shorter length: {length} in all.",
            spans=spans,
            more=more,
            length=duration(seen.seconds),
        )
    return _("{spans}: {length} in all.", spans=spans, length=duration(seen.seconds))


def _span(first: float, last: float) -> str:
    start, end = datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC)
    day = "" if start.date() == end.date() else f"{end:%Y-%m-%d} "
    return f"{start:%Y-%m-%d %H:%M:%S}–{day}{end:%H:%M:%S} UTC"


def demonstration(code: str) -> list[tuple[Text, Text]]:
    """Return a row for a finding's details that names its lab experiment, if it has one."""
    commands = [f"`dallah lab {name}`" for name in SHOWN_BY.get(code, ())[:1] if has_command("lab")]
    return [(_("See why"), Text("{command}", {"command": each})) for each in commands]
