"""Shades round objects from their profile, seen from slightly above."""

import math
from itertools import pairwise

from .curves import evenly, heading, spline
from .materials import Material
from .svg import Point, across, clipped, line, oval, path, through

_ACROSS = [step / 24 - 1 for step in range(49)]


class Lathe:
    """A profile of "radius,height" points from the bottom up; "|" marks a sharp corner."""

    def __init__(self, profile: str, tilt: float = 0.16) -> None:
        self.runs = [evenly(spline(run), 1.2) for run in profile.split("|")]
        self.points = [point for run in self.runs for point in run]
        self.tilt = tilt

    def _paint(self, material: Material, outward: float, upward: float) -> str:
        level = math.sqrt(1 - self.tilt**2)
        colours = []
        for x in _ACROSS:
            z = outward * math.sqrt(1 - x * x)
            y = upward * level - z * self.tilt * 0.5
            colours.append(material(x * outward, y, z * level + upward * self.tilt))
        return across(*colours)

    def solid(self, material: Material, low: float = -1, high: float = math.inf) -> str:
        """The outside between two heights, as a stack of shaded discs."""
        discs = []
        for run in self.runs:
            for index, (radius, height) in enumerate(run):
                if low <= height <= high:
                    widening, rising = heading(run, index, 7)
                    paint = self._paint(material, round(rising, 2), round(-widening, 2))
                    discs.append(oval(0, -height, radius, radius * self.tilt, paint))
        return "".join(discs)

    def shell(self, material: Material) -> str:
        """The outside as one see-through layer."""
        bands = []
        for (_, low), (_, high) in pairwise([*self.points[::2], self.points[-1]]):
            edge = self.arc(low) + self.arc(high)[::-1]
            bands.append(path(through(edge), self._paint(material, 1, 0)))
        return "".join(bands).replace("<path", '<path shape-rendering="crispEdges"')

    def radius(self, height: float) -> float:
        for (r0, h0), (r1, h1) in pairwise(self.points):
            if h0 <= height < h1:
                return r0 + (r1 - r0) * (height - h0) / (h1 - h0)
        return self.points[-1 if height > self.points[0][1] else 0][0]

    def spot(self, degrees: float, height: float) -> Point:
        """Where a place on the surface appears; 0 degrees faces the viewer."""
        radius, angle = self.radius(height), math.radians(degrees)
        return radius * math.sin(angle), radius * math.cos(angle) * self.tilt - height

    def arc(self, height: float) -> list[Point]:
        """The visible half of the circle at `height`."""
        return [self.spot(degrees, height) for degrees in range(-90, 91, 4)]

    def ring(self, height: float, colour: str, width: float, opacity: float = 1) -> str:
        return line(through(self.arc(height)), colour, width, opacity)

    def band(self, low: float, high: float, fill: str) -> str:
        return path(through(self.arc(low) + self.arc(high)[::-1]), fill)

    def repeat(self, count: int, shape: list[Point]) -> str:
        """Path data for `shape` repeated across the front; x runs from 0 to 1 in each cell."""
        return " ".join(
            through(self.spot(-90 + (cell + x) * 180 / count, height) for x, height in shape) + "Z"
            for cell in range(count)
        )

    def mouth(self, inside: str, rim: str, *contents: str, wall: float = 4) -> str:
        """The open top, showing the inner wall and `contents`."""
        radius, height = self.points[-1]
        inner = radius - wall
        opening = oval(0, -height, inner, radius * self.tilt - wall * 0.7, inside)
        lip = oval(0, -height, radius + 1, radius * self.tilt + 1, rim)
        return (
            lip + opening + clipped(oval(0, -height, inner, inner * self.tilt, "#000"), *contents)
        )
