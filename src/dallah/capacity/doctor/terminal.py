"""Renders the doctor's summary as text. No markup is parsed, so a name cannot be taken for any."""

import textwrap
from collections.abc import Iterable, Iterator

from dallah.capacity.columns import columns
from dallah.capacity.doctor import phrases
from dallah.capacity.doctor.finding import Severity
from dallah.capacity.doctor.phrases import demonstration
from dallah.capacity.doctor.summary import FindingHistory, Summary
from dallah.capacity.health.steps import NEXT
from dallah.capacity.wording import Text

_COLOURS = {Severity.CRITICAL: "1;31", Severity.WARNING: "1;33", Severity.NOTICE: "1;36"}
_BOLD = "1"


class Terminal:
    def __init__(self, language: str, width: int, *, colour: bool) -> None:
        self.language, self.width, self.colour = language, min(max(width, 40), 100), colour

    def show(self, summary: Summary) -> str:
        return "\n".join(self._lines(summary))

    def _lines(self, summary: Summary) -> Iterator[str]:
        yield self._wrap(phrases.sampled(summary).render(self.language))
        yield self._paint(self._wrap(phrases.verdict(summary).render(self.language)), _BOLD)
        for seen in summary.seen:
            yield ""
            yield from self._finding(seen, dated=summary.dated)
        if summary.comparison:
            yield from self._list(phrases.COMPARED, summary.comparison.lines())
        if step := summary.next_step:
            heading = ": ".join(each.render(self.language) for each in (NEXT, step.name))
            yield "\n" + self._paint(self._wrap(heading), _BOLD)
            for label, text in step.details():
                yield self._wrap(text.render(self.language), f"  {label.render(self.language):11} ")
        if summary.sizing:
            yield "\n" + self._paint(phrases.SIZING.render(self.language), _BOLD)
            yield self._wrap(summary.sizing.advice.render(self.language), "  ")
        if summary.services:
            yield "\n" + self._paint(phrases.SERVICES.render(self.language), _BOLD)
            yield from self._services(summary)
        yield from self._list(phrases.EXAMINED, phrases.examined(summary))
        if summary.unknown:
            yield from self._list(phrases.UNKNOWN, (each.reason for each in summary.unknown))

    def _list(self, heading: Text, items: Iterable[Text]) -> Iterator[str]:
        yield "\n" + self._paint(heading.render(self.language), _BOLD)
        yield from (self._wrap(each.render(self.language), "  - ") for each in items)

    def _finding(self, seen: FindingHistory, *, dated: bool) -> Iterator[str]:
        finding = seen.finding
        severity = phrases.SEVERITIES[finding.severity].render(self.language)
        title = self._wrap(f"{severity}: {finding.title.render(self.language)}")
        yield self._paint(title, _COLOURS[finding.severity])
        yield "  " + "  ".join(filter(None, [finding.code, phrases.subject(finding)]))
        for label, text in phrases.details(seen, dated=dated) + demonstration(finding.code):
            yield self._wrap(text.render(self.language), f"  {label.render(self.language):9} ")

    def _services(self, summary: Summary) -> Iterator[str]:
        rows = [[column.render(self.language) for column in phrases.COLUMNS]]
        for each in summary.services:
            work = phrases.WORK[each.work].render(self.language)
            rows.append([each.name, str(each.pid), str(each.processes), f"{each.cores:.2f}", work])
        table = columns(rows, right=(1, 2, 3))
        if max(map(len, table)) <= self.width:
            yield from table
            return
        for name, *cells in rows[1:]:
            yield self._wrap(name, "  ")
            yield from (f"    {a}: {b}" for a, b in zip(rows[0][1:], cells, strict=True))

    def _wrap(self, text: str, lead: str = "") -> str:
        return textwrap.fill(
            text,
            self.width,
            initial_indent=lead,
            subsequent_indent=" " * len(lead),
            break_long_words=False,
            break_on_hyphens=False,
        )

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text
