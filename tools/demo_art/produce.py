"""Beans, spices, dates and biscuits, singly and in heaps."""

import math
from collections.abc import Callable
from random import Random

from .colour import darker, lighter, mix
from .curves import spline
from .svg import at, clipped, dot, down, glow, line, oval, path, through

# Draws one piece around the origin, varied by the random source.
Piece = Callable[[Random], str]

BLOND, MEDIUM, DARK = "#b98345", "#7a4726", "#4c2a17"
SUKKARI, KHALAS, AJWA = "#a85c1a", "#742a12", "#33191a"


def _volume(colour: str) -> str:
    return glow(lighter(colour, 0.2), colour, darker(colour, 0.55), x=0.42, y=0.34, radius=0.7)


def bean(roast: str) -> Piece:
    def draw(chance: Random) -> str:
        colour = darker(roast, chance.choice((0, 0.08, 0.18)))
        crease = "M-22,1C-9,-6 6,6 22,-1"
        face = line(crease, lighter(colour, 0.25), 5, 0.5) + line(crease, darker(colour, 0.7), 2.8)
        return oval(0, 0, 25, 18, _volume(colour)) + face

    return draw


def cardamom(chance: Random) -> str:
    colour = chance.choice(("#8da352", "#7c9648", "#a2b066"))
    ribs = "M-28,0Q0,-14 30,0M-28,0Q0,12 30,0M-28,0H30"
    pod = path("M-32,0C-22,-22 16,-20 36,0C16,19 -22,21 -32,0", _volume(colour))
    return pod + line(ribs, darker(colour, 0.4), 1.3, 0.55)


def clove(chance: Random) -> str:
    colour = chance.choice(("#5b2e1a", "#6e3a20", "#472314"))
    stem = path("M-32,-2L10,-6L22,-13L19,0L22,13L10,6L-32,3Z", _volume(colour))
    return dot(23, 0, 8.5, _volume("#a66c3c")) + stem


def saffron(chance: Random) -> str:
    colour = chance.choice(("#b51e12", "#cf3414", "#8f150f", "#c42a12"))
    bend = chance.randint(-22, 22)
    return path(f"M-40,0Q0,{bend} 38,-3L40,2Q0,{bend + 3} -40,1.4Z", colour)


def husk(chance: Random) -> str:
    colour = chance.choice(("#8a4426", "#6d301c", "#a55e30"))
    shell = path("M-24,4C-24,-24 22,-24 25,2C14,20 -14,20 -24,4", _volume(colour))
    return shell + path("M-17,4Q0,-10 18,2Q2,15 -17,4", darker(colour, 0.5))


def date(skin: str) -> Piece:
    def draw(chance: Random) -> str:
        colour = mix(skin, "#4a1c0c", chance.choice((0, 0.12, 0.26)))
        girth = (22, 31, 34, 33, 29, 19)
        upper = [f"{i * 21 - 52},{-r + chance.randint(-2, 2)}" for i, r in enumerate(girth)]
        lower = [f"{i * 21 - 52},{r + chance.randint(-2, 2)}" for i, r in enumerate(girth)]
        outline = through(spline(" ".join(["-61,0", *upper, "63,0", *lower[::-1], "-61,0"]), 5))
        marks = []
        for index in range(11):
            x, y = chance.randint(-56, 22), index * 5 - 27
            knots = [
                f"{x + i * 11},{y + chance.randint(-4, 4)}" for i in range(chance.randint(3, 5))
            ]
            fold = through(spline(" ".join(knots), 4))
            marks.append(line(fold, darker(colour, 0.55), 6, 0.16))
            marks.append(line(fold, darker(colour, 0.65), 2, 0.26))
            if y < 0:
                marks.append(at(0, 4, line(fold, "#fff0d8", 3.2, 0.3 if -20 < y < -8 else 0.1)))
        shine = oval(-10, -15, 40, 13, glow("#ffd9a060", "#ffd9a000"))
        flesh = glow(mix(colour, "#e8a23c", 0.25), colour, darker(colour, 0.62), y=0.42, radius=0.6)
        return path(outline, flesh) + clipped(path(outline, "#000"), shine, *marks)

    return draw


def maamoul(chance: Random) -> str:
    colour = chance.choice(("#e3b671", "#dcaa62"))
    grooves = "".join(
        f"M{16 * math.cos(a):.0f},{9 * math.sin(a) - 20:.0f}"
        f"Q{52 * math.cos(a):.0f},{28 * math.sin(a) - 20:.0f} {62 * math.cos(a):.0f},"
        f"{38 * math.sin(a):.0f}"
        for a in (step * math.tau / 16 for step in range(16))
    )
    crust = glow("#f8e2b4", colour, "#a56a2c", x=0.44, y=0.3, radius=0.75)
    ridges = at(2, 1, line(grooves, "#fff0cc", 3, 0.6)) + line(grooves, "#a56a2c", 3, 0.6)
    return oval(0, 0, 70, 48, crust) + ridges + oval(0, -20, 9, 5, "#b67c38")


def _resting(piece: Piece, chance: Random, x: float, y: float, size: float, spin: int) -> str:
    shadows: dict[Piece, int] = {maamoul: 80, saffron: 0, clove: 14}
    reach = shadows.get(piece, 32 if spin > 40 else 70)
    shade = oval(reach * 0.15, reach * 0.42, reach, reach * 0.45, glow("#1c0e0790", "#1c0e0700"))
    turned = at(0, 0, piece(chance), turn=chance.uniform(-spin, spin))
    return at(x, y, shade if reach else "", turned, scale=size * chance.uniform(0.92, 1.06))


def strewn(piece: Piece, places: str, size: float = 1, spin: int = 45) -> str:
    """Pieces lying at "x,y x,y ...". Large pieces take a `spin` of 40 degrees or less."""
    chance = Random(places)
    spots = [pair.split(",") for pair in places.split()]
    return "".join(_resting(piece, chance, int(x), int(y), size, spin) for x, y in spots)


def heap(piece: Piece, radius: int, height: int, gap: int, spin: int = 90) -> str:
    """A mound, drawn from its far summit down to its near edge."""
    chance, pieces = Random(radius + height), []
    for row, y in enumerate(
        range(-height, int(radius * 0.24), int(gap * (0.5 if gap > 60 else 0.6)))
    ):
        reach = (radius - gap * 0.4) * min((y + height + gap * 0.16) / height, 1) ** 0.55
        count = max(round(2 * reach / gap), 1)
        for cell in range(count):
            x = (cell - (count - 1) / 2 + (row % 2 - 0.5) * 0.3) * gap
            jitter = chance.uniform(-0.14, 0.14) * gap
            pieces.append(_resting(piece, chance, x + jitter, y + jitter * 0.7, 1, spin))
    core = f"M{-radius * 0.8},20Q0,{-height * 1.7} {radius * 0.8},20Z"
    return path(core, down("#3a2210", "#24120a")) + "".join(pieces)


def packed(piece: Piece, width: int, height: int, gap: int) -> str:
    """Pieces filling a box that stands on the origin."""
    chance = Random(width)
    spots = [
        (x + chance.uniform(-0.4, 0.4) * gap, chance.uniform(-0.4, 0.4) * gap - y)
        for y in range(0, height, int(gap * 0.7))
        for x in range(-width // 2, width // 2 + gap, gap)
    ]
    chance.shuffle(spots)
    return "".join(_resting(piece, chance, x, y, 1, 180) for x, y in spots)
