"""How surfaces reflect the studio: a large window on the left and a narrow one on the right."""

import math
from collections.abc import Callable

from .colour import darker, lighter, mix, ramp

# Maps a unit normal (x right, y up, z towards the viewer) to a colour.
Material = Callable[[float, float, float], str]


def _patch(value: float, centre: float, width: float, power: int = 2) -> float:
    return math.exp(-(((value - centre) / width) ** power))


def _windows(x: float, y: float) -> float:
    large = _patch(x, -0.46, 0.17, 4) * _patch(y, 0.25, 0.62, 4)
    return large + 0.5 * _patch(x, 0.72, 0.08) * _patch(y, 0.1, 0.7, 4)


def metal(*tones: str) -> Material:
    """Polished metal, from its darkest tone to its brightest."""

    def shade(x: float, y: float, z: float) -> str:
        room = 0.36 + 0.26 * _patch(x, -0.3, 0.5) + 0.26 * max(y, 0) + 0.1 * (1 - z) ** 2
        gaps = 0.27 * _patch(x, 0.4, 0.2) + 0.22 * _patch(x, -0.84, 0.09)
        gaps += 0.16 * _patch(x, 0.93, 0.07) + 0.1 * _patch(y, -0.12, 0.13)
        table = 0.14 * _patch(y, -0.6, 0.25)
        return ramp(tones, room - gaps + table + 0.37 * _windows(x, y))

    return shade


def glaze(colour: str, gloss: float = 0.4) -> Material:
    """Ceramic, paint or wood; `gloss` is how clearly the windows show in it."""
    tones = (darker(colour, 0.5), darker(colour, 0.24), colour, lighter(colour, 0.14))

    def shade(x: float, y: float, z: float) -> str:
        light = 0.34 + 0.6 * (-0.58 * x + 0.42 * y + 0.62 * z) + 0.2 * _patch(x, 1, 0.22)
        light += 0.26 * max(-y, 0)
        return mix(ramp(tones, light), "#fffdf6", min(gloss * _windows(x, y), 1))

    return shade


def glass(x: float, y: float, z: float) -> str:
    """Clear glass: nearly invisible but for its edges and reflections."""
    edge, shine = (1 - abs(z)) ** 3, min(_windows(x, y), 1)
    opacity = min(0.04 + 0.55 * edge + 0.26 * shine, 1)
    return f"{mix('#ffffff', '#4c5450', min(edge * 1.6, 1))}{round(opacity * 255):02x}"


BRASS = metal("#2e1a06", "#704612", "#b5812f", "#e6bd62", "#fff5cf")
COPPER = metal("#2b0f08", "#702e17", "#b8623a", "#eba078", "#ffeadb")
STEEL = metal("#1d1e20", "#57585a", "#9c9c9a", "#d9d8d3", "#ffffff")
GRAPHITE = metal("#0c0c0d", "#1d1e20", "#323436", "#54575a", "#989b9c")
WALNUT = glaze("#7d4c2b", 0.16)
PORCELAIN = glaze("#fbf4e6", 0.7)
