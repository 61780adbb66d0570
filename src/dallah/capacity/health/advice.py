"""Turns a day's measurements into findings and one scaling step. It reads no clock or file."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dallah.capacity.doctor.finding import Finding, Severity
from dallah.capacity.health import steps, strain
from dallah.capacity.health.bottlenecks import BOTTLENECKS
from dallah.capacity.health.history import HOUR, History
from dallah.capacity.health.measures import Period, Query, Setup, by_statement
from dallah.capacity.health.steps import ScalingStep
from dallah.capacity.wording import Text
from dallah.capacity.wording import gettext_lazy as _

LEAST_REQUESTS = 1000
LEAST_MINUTES = 10  # per day; a shorter shortage is a burst, not worth an upgrade
SLOW_QUERY_SECONDS, LEAST_RUNS = 0.1, 20
ERROR_SHARE, LEAST_ERRORS = 0.01, 10
FULL_DISK = 0.9


class Advice(NamedTuple):
    findings: list[Finding]
    step: ScalingStep


def advise(history: History) -> Advice:
    minutes = [each for each in history.minutes if each.at >= history.since]
    findings = [*_errors(minutes), *_disk(minutes)]
    requests = sum(each.requests for each in minutes)
    if requests < LEAST_REQUESTS:
        why = _(
            "There is too little traffic to judge by. Advice needs {least:,} requests in a day, "
            "and the shop had {count:,}.",
            count=requests,
            least=LEAST_REQUESTS,
        )
        return Advice(findings, steps.NONE.because(why))
    start = minutes[0].at - minutes[0].at % HOUR
    queries = [each for each in history.queries if each.at >= start]
    due = [*_slow_queries(queries), *_shortages(minutes, history.setup)]
    due.sort(key=lambda pair: steps.ORDER.index(pair[1]))
    if due:
        finding, step = due[0]
        why = _("{title}. {evidence}", title=finding.title, evidence=finding.evidence)
        return Advice(findings + [each for each, __ in due], step.because(why))
    if (slow := sum(map(strain.is_slow, minutes))) >= LEAST_MINUTES:
        findings.append(_unexplained(slow))
    why = _("Nothing measured in the last day's {count:,} requests calls for more.", count=requests)
    return Advice(findings, steps.NONE.because(why))


def _slow_queries(queries: Sequence[Query]) -> Iterator[tuple[Finding, ScalingStep]]:
    # A query that was quick in its latest hour has been fixed.
    latest = {each.statement: each for each in sorted(queries, key=lambda query: query.at)}
    for query in by_statement(queries):
        if query.runs >= LEAST_RUNS and (
            min(query.mean, latest[query.statement].mean) >= SLOW_QUERY_SECONDS
        ):
            route = f"`{query.route}`"
            finding = _finding(
                "shop_slow_query",
                _("One query is slow"),
                _(
                    "It takes {ms:,.0f} ms on average, at {route}. The number of runs was "
                    "{runs:,}.",
                    ms=query.mean * 1000,
                    route=route,
                    runs=query.runs,
                ),
                _("Most queries take a millisecond or two. This one probably reads a whole table."),
                steps.MEND_QUERY.how,
                subject=query.statement,
                measures={"statement": query.statement, "mean_ms": query.mean * 1000},
            )
            yield finding, steps.MEND_QUERY
            return


def _shortages(minutes: Sequence[Period], setup: Setup) -> Iterator[tuple[Finding, ScalingStep]]:
    for each in BOTTLENECKS:
        held = list(filter(each.held_in, minutes))
        if len(held) >= LEAST_MINUTES and (not each.needs or each.needs in setup.parts):
            step = each.cure(setup, held)
            if step.code not in setup.parts:
                evidence, measures = _how_long(len(held)), {"minutes": len(held)}
                words = each.title, evidence, each.explanation, step.how
                yield _finding(each.code, *words, measures=measures), step


def _unexplained(minutes: int) -> Finding:
    return _finding(
        "shop_slow_pages",
        _("Pages are slow, with CPU and memory to spare"),
        _how_long(minutes),
        _("A bigger server would not help: the time goes to waiting for something else."),
        _("Have a developer look at the slowest queries, the disk, and the outside services."),
        measures={"minutes": minutes},
    )


def _errors(minutes: Sequence[Period]) -> Iterator[Finding]:
    recent = minutes[-60:]
    errors, requests = sum(p.errors for p in recent), sum(p.requests for p in recent)
    if errors >= max(LEAST_ERRORS, requests * ERROR_SHARE):
        yield _finding(
            "shop_errors",
            _("Requests are failing"),
            _(
                "In the last hour, {errors:,} of {count:,} requests failed.",
                errors=errors,
                count=requests,
            ),
            _("Those visitors saw an error page in place of what they asked for."),
            _("Have a developer read the server's log, which gives the cause of each."),
            severity=Severity.CRITICAL,
            measures={"errors": errors, "requests": requests},
        )


def _disk(minutes: Sequence[Period]) -> Iterator[Finding]:
    if minutes and (used := minutes[-1].disk or 0) >= FULL_DISK:
        yield _finding(
            "shop_disk_full",
            _("The shop's disk is filling up"),
            _("It is {used:.0%} full.", used=used),
            _("On a full disk the shop can be browsed, but takes no orders."),
            _("Free some space, or ask your host to enlarge the disk."),
            measures={"used": used},
        )


def _how_long(minutes: int) -> Text:
    return _("This happened in {count:,} minutes of the last day.", count=minutes)


def _finding(
    code: str, title: Text, evidence: Text, explanation: Text, advice: Text | None, **more: Any
) -> Finding:
    more.setdefault("severity", Severity.WARNING)
    return Finding(
        code=code,
        scope="shop",
        title=title,
        evidence=evidence,
        explanation=explanation,
        advice=advice or title,
        **more,
    )
