"""Shades spouts and handles: rounded forms stretched between two edges."""

import math

from .curves import evenly, heading, spline
from .materials import Material
from .svg import Point, clipped, path, tag, through


def _loft(first: list[Point], second: list[Point], material: Material, strips: int) -> str:
    rails = [
        [
            (ax + (bx - ax) * strip / strips, ay + (by - ay) * strip / strips)
            for (ax, ay), (bx, by) in zip(first, second, strict=True)
        ]
        for strip in range(strips + 1)
    ]
    facets = []
    for strip in range(strips):
        near, far = rails[strip], rails[strip + 1]
        lean = ((strip + 0.5) / strips * 2 - 1) * 0.95
        for i in range(len(near) - 1):
            dx, dy = heading(near, i, 5)
            colour = material(-dy * lean, -dx * lean, math.sqrt(1 - lean * lean))
            outline = through([near[i], near[i + 1], far[i + 1], far[i]]) + "Z"
            facets.append(tag("path", d=outline, fill=colour, stroke=colour, stroke_width=1.5))
    return clipped(path(through(first + second[::-1]), "#000"), *facets)


def blade(left: str, right: str, material: Material) -> str:
    """A form between two edges, left and right as it travels, with equally many points."""
    return _loft(spline(left, 32), spline(right, 32), material, 48)


def grip(course: str, radius: float, material: Material) -> str:
    """A thick rod with rounded ends."""
    curve = evenly(spline(course), 1.5)
    gaps = [min(index, len(curve) - 1 - index) * 1.5 / radius for index in range(len(curve))]
    radii = [radius * math.sqrt(1 - (1 - min(gap + 0.02, 1)) ** 2) for gap in gaps]
    return _rod(curve, radii, material)


def tube(course: str, start: float, end: float, material: Material) -> str:
    """A rod along `course` whose radius tapers from `start` to `end`."""
    curve = evenly(spline(course), 3)
    radii = [start + (end - start) * index / len(curve) for index in range(len(curve))]
    return _rod(curve, radii, material)


def _rod(curve: list[Point], radii: list[float], material: Material) -> str:
    left, right = [], []
    for index, ((x, y), radius) in enumerate(zip(curve, radii, strict=True)):
        dx, dy = heading(curve, index, 3)
        left.append((x + dy * radius, y - dx * radius))
        right.append((x - dy * radius, y + dx * radius))
    return _loft(left, right, material, 18)
