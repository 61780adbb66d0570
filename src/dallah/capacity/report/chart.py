"""A line chart in SVG, styled by chart.css. Its labels are HTML, to stay legible on a phone."""

import math
from collections.abc import Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from dallah.capacity.report.frame import Html, tag

COLOURS = 4


class Series(NamedTuple):
    label: str
    points: Sequence[tuple[float, float | None]]  # None breaks the line: unknown is not zero
    faint: bool = False


def line_chart(
    title: str,
    series: Sequence[Series],
    span: tuple[float, float],
    x_labels: Sequence[str],
    *,
    top: float | None = None,
) -> Html:
    """`span` is the range of x, over which `x_labels` are spread evenly. y starts at zero."""
    highest = max((y for line in series for _, y in line.points if y is not None), default=0)
    top = top if top and top >= highest else _round_up(highest)
    styles = [f"s{n % COLOURS}{' faint' * line.faint}" for n, line in enumerate(series)]
    paths = "".join(
        f'<path class="{style}" d="{_path(line, span, top)}"/>'
        for line, style in reversed(list(zip(series, styles, strict=True)))
    )
    drawing = Html(
        f'<svg viewBox="0 0 1000 100" preserveAspectRatio="none" role="img" '
        f'aria-label="{escape(title)}"><path class="grid" d="M0 0H1000M0 50H1000M0 100H1000"/>'
        f"{paths}</svg>"
    )
    y_axis = tag("div", *(tag("span", f"{top * part:g}") for part in (1, 0.5, 0)), style="y")
    x_axis = tag("div", *(tag("span", label) for label in x_labels), style="x")
    legend = (tag("li", line.label, style=s) for line, s in zip(series, styles, strict=True))
    return tag(
        "figure",
        tag("figcaption", title),
        tag("div", y_axis, drawing, x_axis, style="plot"),
        tag("ul", *legend),
        style="chart",
    )


def _path(line: Series, span: tuple[float, float], top: float) -> str:
    width = span[1] - span[0] or 1
    pieces = []
    for _, run in groupby(line.points, key=lambda point: point[1] is None):
        places = [
            f"{(x - span[0]) / width * 1000:.1f} {100 - y / top * 100:.1f}"
            for x, y in run
            if y is not None
        ]
        if places:
            pieces.append(f"M{'L'.join(places)}h0")  # "h0" draws a lone point as a dot
    return "".join(pieces)


def _round_up(value: float) -> float:
    if value <= 0:
        return 1
    power = 10.0 ** math.floor(math.log10(value))
    return next(step * power for step in (1, 2, 4, 6, 8, 10, 20) if step * power >= value)
