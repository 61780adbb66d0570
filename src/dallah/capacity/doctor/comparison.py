"""Compares a diagnosis with an earlier one, to say whether a fix helped."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dallah.capacity.doctor.finding import Finding
from dallah.capacity.wording import Text
from dallah.capacity.wording import gettext_lazy as _

if TYPE_CHECKING:
    from dallah.capacity.doctor.summary import ServiceUse, Summary

LIGHTER = 0.5  # under this share of the earlier requests, a finding may vanish without any fix
_FIGURES = {
    "requests_a_second": _("Requests a second"),
    "request_ms": _("Mean request time, in ms"),
    "pending": _("Requests in progress"),
    "cores": _("Cores used"),
}


@dataclass(frozen=True)
class Comparison:
    gone: list[Finding]
    remaining: list[Finding]
    new: list[Finding]
    figures: dict[str, tuple[float, float]]  # before and after, of the busiest service
    doubts: list[Text]  # why a finding may have gone without having been fixed
    possible: bool = True  # false if one of the two samples holds nothing to judge

    def lines(self) -> Iterator[Text]:
        for finding in self.gone:
            yield _("Gone: {title} ({code})", title=finding.title, code=finding.code)
        for finding in self.remaining:
            yield _("Still there: {title} ({code})", title=finding.title, code=finding.code)
        for finding in self.new:
            yield _("New: {title} ({code})", title=finding.title, code=finding.code)
        if self.possible and not (self.gone or self.remaining or self.new):
            yield _("There was no finding then, and there is none now.")
        for name, (before, after) in self.figures.items():
            yield _(
                "{what}: {before} before, {after} now",
                what=_FIGURES[name],
                before=figure(before),
                after=figure(after),
            )
        yield from self.doubts

    def as_json(self, language: str) -> dict[str, Any]:
        groups = {"gone": self.gone, "remaining": self.remaining, "new": self.new}
        return {name: [each.code for each in group] for name, group in groups.items()} | {
            "figures": {name: {"before": a, "after": b} for name, (a, b) in self.figures.items()},
            "doubts": [each.render(language) for each in self.doubts],
        }


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def compare(before: "Summary", after: "Summary") -> Comparison:
    """Findings are matched by code, since a fix may change the program's name and its pid."""
    if before.is_too_short or after.is_too_short:
        why = _("Nothing can be compared, because one of the samples is too short.")
        return Comparison([], [], [], {}, [why], possible=False)
    old, new = (
        {each.finding.code: each.finding for each in summary.seen if each.finding.scope != "shop"}
        for summary in (before, after)
    )
    then = _busiest(before.services)
    namesakes = [each for each in after.services if then and each.name == then.name]
    now = _busiest(namesakes or after.services)
    pairs = {name: (getattr(then, name, None), getattr(now, name, None)) for name in _FIGURES}
    figures = {name: (a, b) for name, (a, b) in pairs.items() if a is not None and b is not None}
    gone = [each for code, each in old.items() if code not in new]
    doubts = []
    rate, rate_now = pairs["requests_a_second"]
    if gone and rate and (rate_now or 0) < LIGHTER * rate:
        doubts.append(_("It serves far fewer requests now. Compare under the same load."))
    unseen = {each.what for each in after.unknown} - {each.what for each in before.unknown}
    unexamined = any(each.scope == "database" for each in gone) and not after.databases
    if gone and (unexamined or unseen & {"thread_waits", "stacks", "connections", "ended"}):
        doubts.append(_("Less could be seen this time, so a finding may only be out of sight."))
    return Comparison(
        gone,
        [each for code, each in new.items() if code in old],
        [each for code, each in new.items() if code not in old],
        figures,
        doubts,
    )


def _busiest(services: list["ServiceUse"]) -> "ServiceUse | None":
    return max(services, key=lambda each: (each.pending or 0, each.cores), default=None)
