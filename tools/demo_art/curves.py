"""Smooth curves through a few points."""

import math
from itertools import pairwise

from .svg import Point


def spline(points: str, steps: int = 24) -> list[Point]:
    """A Catmull-Rom curve through "x,y x,y ...", with `steps` samples between each pair."""
    knots = [complex(*map(float, pair.split(","))) for pair in points.split()]
    padded = [2 * knots[0] - knots[1], *knots, 2 * knots[-1] - knots[-2]]
    curve = []
    for a, b, c, d in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        for step in range(steps):
            t = step / steps
            bend = (2 * a - 5 * b + 4 * c - d) * t**2 + (3 * b - a - 3 * c + d) * t**3
            curve.append(b + ((c - a) * t + bend) / 2)
    return [(point.real, point.imag) for point in [*curve, knots[-1]]]


def evenly(curve: list[Point], gap: float) -> list[Point]:
    """Resample `curve` so that its points lie `gap` apart."""
    result, ahead = [], 0.0
    for (x0, y0), (x1, y1) in pairwise(curve):
        length = math.hypot(x1 - x0, y1 - y0)
        while ahead < length:
            result.append((x0 + (x1 - x0) * ahead / length, y0 + (y1 - y0) * ahead / length))
            ahead += gap
        ahead -= length
    return [*result, curve[-1]]


def heading(curve: list[Point], index: int, reach: int = 1) -> Point:
    """The unit direction of `curve` at `index`, averaged over `reach` points either side."""
    x0, y0 = curve[max(index - reach, 0)]
    x1, y1 = curve[min(index + reach, len(curve) - 1)]
    length = math.hypot(x1 - x0, y1 - y0) or 1
    return (x1 - x0) / length, (y1 - y0) / length
