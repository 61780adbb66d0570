"""Renders the doctor's summary as one HTML file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from dallah.capacity.doctor import phrases
from dallah.capacity.doctor.phrases import demonstration
from dallah.capacity.doctor.recording.entry import LoadStats, add_up
from dallah.capacity.doctor.summary import FindingHistory, Summary
from dallah.capacity.health.steps import NEXT
from dallah.capacity.report.chart import Series, line_chart
from dallah.capacity.report.markup import Html, document, prose, table, tag
from dallah.capacity.wording import Text
from dallah.capacity.wording import gettext_lazy as _

MOST_POINTS = 240


def report_page(summary: Summary, language: str) -> str:
    return document(_("Server check-up").render(language), list(_body(summary, language)), language)


def _body(summary: Summary, language: str) -> Iterator[Html]:
    yield tag("p", prose(phrases.sampled(summary).render(language)), style="quiet")
    style = "" if summary.seen or summary.is_too_short else "good"
    yield tag("h2", phrases.verdict(summary).render(language), style=style)
    yield from (_finding(seen, language, dated=summary.dated) for seen in summary.seen)
    if summary.comparison:
        yield from _list(phrases.COMPARED, summary.comparison.lines(), language)
    if step := summary.next_step:
        yield tag("h2", NEXT.render(language))
        lines = (tag("p", prose(text.render(language))) for __, text in step.details())
        yield tag("section", tag("h3", step.name.render(language)), *lines)
    if summary.sizing:
        yield tag("h2", phrases.SIZING.render(language))
        yield tag("section", tag("p", prose(summary.sizing.advice.render(language))))
    if charts := list(_charts(summary, language)):
        yield tag("h2", _("The machine over time").render(language))
        yield from charts
    if summary.services:
        yield tag("h2", phrases.SERVICES.render(language))
        rows = [
            [
                tag("bdi", e.name),
                str(e.pid),
                str(e.processes),
                f"{e.cores:.2f}",
                phrases.WORK[e.work].render(language),
            ]
            for e in summary.services
        ]
        yield table([column.render(language) for column in phrases.COLUMNS], rows)
    yield from _list(phrases.EXAMINED, phrases.examined(summary), language)
    if summary.unknown:
        yield from _list(phrases.UNKNOWN, (each.reason for each in summary.unknown), language)


def _list(heading: Text, items: Iterable[Text], language: str) -> Iterator[Html]:
    yield tag("h2", heading.render(language))
    yield tag("ul", *(tag("li", prose(each.render(language))) for each in items))


def _finding(seen: FindingHistory, language: str, *, dated: bool) -> Html:
    finding = seen.finding
    rows = phrases.details(seen, dated=dated) + demonstration(finding.code)
    return tag(
        "section",
        tag("p", phrases.SEVERITIES[finding.severity].render(language), style="badge"),
        tag("h3", finding.title.render(language)),
        tag(
            "p", tag("code", finding.code), " ", tag("bdi", phrases.subject(finding)), style="quiet"
        ),
        tag(
            "dl",
            *(
                tag(n, prose(t.render(language)))
                for row in rows
                for n, t in zip(("dt", "dd"), row, strict=True)
            ),
        ),
        style=finding.severity.name.lower(),
    )


def _charts(summary: Summary, language: str) -> Iterator[Html]:
    length = max(summary.last - summary.first, 1)
    buckets: dict[int, list[tuple[float, LoadStats]]] = defaultdict(list)
    for at, load in summary.loads:
        buckets[int((at - summary.first) / length * MOST_POINTS)].append((at, load))
    loads = [
        (each[0][0], add_up([load for _, load in each])) for _, each in sorted(buckets.items())
    ]
    shape = "%H:%M:%S" if length < 3600 else "%H:%M" if length < 20 * 3600 else "%m-%d %H:%M"
    ticks = [summary.first + length * step / 2 for step in range(3)]
    labels = [f"{datetime.fromtimestamp(at, UTC):{shape}}" for at in ticks]

    def series(label: Text, name: str, scale: float = 1, *, peak: bool = False) -> Series:
        values = ((at, getattr(load.peak if peak else load.mean, name)) for at, load in loads)
        points = [(at, None if value is None else value * scale) for at, value in values]
        return Series(label.render(language), points, faint=peak)

    cpu = [
        series(_("In use"), "busy"),
        series(_("Stolen"), "steal"),
        series(_("Waiting for the disk"), "iowait"),
    ]
    if any(load.peak.busy != load.mean.busy and load.mean.seconds > 2 for _, load in loads):
        cpu.append(series(_("Busiest second"), "busy", peak=True))
    threads = [series(_("Wanting a CPU"), "running"), series(_("Waiting for the disk"), "blocked")]
    memory = [series(_("In use"), "memory_used", 100)]
    for title, lines, top in (
        (_("CPU, in cores"), cpu, summary.cpus),
        (_("Threads at work"), threads, None),
        (_("Memory, in percent"), memory, 100),
    ):
        if any(value is not None for line in lines for _at, value in line.points):
            yield line_chart(title.render(language), lines, (ticks[0], ticks[-1]), labels, top=top)
