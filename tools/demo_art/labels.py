"""The illustrations printed on packaging. Each fills a window 300 wide and 300 high."""

from collections.abc import Callable

from .colour import PAPER, darker, lighter, mix
from .svg import at, dot, line, mirrored, oval, path, rect

# Draws from a main colour and an accent.
Motif = Callable[[str, str], str]


def palm(colour: str) -> str:
    leaf = path("M0,0Q30,-24 60,6Q30,-8 0,0", colour)
    half = "".join(at(0, 0, leaf, turn=turn) for turn in (-66, -34, -2, 32))
    return path("M-6,0L-3,-130H3L6,0Z", colour) + at(0, -130, half, mirrored(half))


def fort(ink: str, accent: str) -> str:
    wall = "M-150,0V-84" + "l10,-18l10,18" * 15 + "V0Z"
    tower = "M-84,0L-70,-170" + "l10,-22l10,22" * 4 + "L24,0Z"
    vents = "".join(f"M{x},-128l8,-15l8,15Z" for x in (-60, -38, -16))
    vents += "".join(f"M{x},-48l7,-13l7,13Z" for x in (-134, -112, 40, 62, 84, 106))
    town = path(wall, mix(accent, "#9c4a26", 0.6)) + path(tower, ink) + path(vents, PAPER)
    door = path("M-46,0V-46a16,16 0 0 1 32,0V0Z", accent)
    return dot(34, -200, 54, accent) + at(88, -40, palm(ink)) + town + door


def lattice(ink: str, accent: str) -> str:
    parts = [rect(-150, -300, 300, 300, darker(ink, 0.25))]
    for x in range(-150, 151, 75):
        for y in range(-300, 1, 75):
            square = rect(-23, -23, 46, 46, PAPER)
            parts.append(at(x, y, square, at(0, 0, square, turn=45), dot(0, 0, 12, ink)))
            parts.append(at(x + 37.5, y + 37.5, rect(-10, -10, 20, 20, accent), turn=45))
    return "".join(parts)


def dunes(ink: str, accent: str) -> str:
    far = path("M-150,-90Q-70,-160 10,-104T150,-124V0H-150Z", lighter(accent, 0.3))
    middle = path("M-150,-50Q-40,-60 40,-104Q90,-66 150,-62V0H-150Z", accent)
    near = path("M-150,-70Q-60,-76 0,-40T150,-30V0H-150Z", darker(accent, 0.3))
    sky = darker(ink, 0.35)
    stars = [dot(x, y, 3, PAPER) for x, y in ((-90, -190), (-52, -244), (92, -176), (-34, -168))]
    moon = dot(24, -212, 40, PAPER) + dot(40, -222, 35, sky)
    return rect(-150, -300, 300, 300, sky) + "".join(stars) + moon + far + middle + near


def terraces(ink: str, accent: str) -> str:
    peaks = path("M-150,-130L-74,-214L-14,-150L36,-186L150,-110V0H-150Z", mix(ink, PAPER, 0.55))
    steps = []
    for level in range(6):
        y = -138 + level * 24
        edge = f"M-150,{y + 22}C-70,{y - 34 + level * 6} 20,{y + 40} 150,{y - 8}"
        steps.append(
            path(edge + "V0H-150Z", darker(mix(ink, accent, level % 2 * 0.4), level * 0.06))
        )
        steps.append(line(edge, PAPER, 2))
    return dot(50, -214, 40, accent) + peaks + "".join(steps)


def blossom(ink: str, accent: str) -> str:
    petal = path("M0,0C-30,-26 -18,-62 0,-76C18,-62 30,-26 0,0", "#fffcf4")
    flower = "".join(at(0, 0, petal, turn=turn) for turn in range(0, 360, 72)) + dot(
        0, 0, 11, accent
    )
    leaf = path("M0,0Q50,-44 130,0Q50,44 0,0", "#48694c") + line("M0,0H116", PAPER, 1.6, 0.6)
    leaves = [at(0, -130, leaf, turn=turn, scale=1.1) for turn in (-50, 25, 110, 195, 255)]
    buds = at(-92, -48, flower, scale=0.55, turn=20) + at(96, -36, flower, scale=0.45)
    return (
        rect(-150, -300, 300, 300, lighter(ink, 0.45))
        + "".join(leaves)
        + at(0, -146, flower)
        + buds
    )


def branch(ink: str, accent: str) -> str:
    green = "#3d6347"
    leaf = path("M0,0Q44,-38 116,0Q44,38 0,0", green) + line("M0,0H100", PAPER, 1.6, 0.6)
    parts = [dot(0, -150, 108, lighter(accent, 0.35)), line("M0,0V-220", darker(ink, 0.4), 6)]
    parts.append(at(0, -200, leaf, turn=-90, scale=0.7))
    for y, size in ((-44, 1.1), (-114, 1.0), (-180, 0.76)):
        parts += [at(0, y, leaf, turn=turn, scale=size) for turn in (-30, -150)]
        for x, drop in ((-18, 2), (18, 2), (0, 16)):
            parts += [dot(x, y + drop, 14, "#b1322a"), oval(x - 4, y + drop - 5, 4, 3, "#f0a08a")]
    return "".join(parts)


def sunrise(ink: str, accent: str) -> str:
    ray = path("M0,0L-20,-300H20Z", accent, 0.5)
    rays = [at(0, -104, ray, turn=turn) for turn in range(-90, 91, 18)]
    far = path("M-150,-104Q-90,-150 -20,-96T150,-120V0H-150Z", mix(ink, accent, 0.45))
    near = path("M-150,-50Q-60,-30 20,-70T150,-58V0H-150Z", darker(ink, 0.25))
    return "".join(rays) + dot(0, -122, 62, accent) + far + near


def weave(ink: str, accent: str) -> str:
    parts = [rect(-150, -300, 300, 300, darker(ink, 0.45))]
    for row, y in enumerate(range(-250, 0, 100)):
        for x in range(-150 + row % 2 * 50, 151, 100):
            layers = zip((46, 32, 18, 7), (accent, ink, PAPER, ink), strict=True)
            parts += [path(f"M{x - r},{y}l{r},{-r}l{r},{r}l{-r},{r}Z", c) for r, c in layers]
        parts.append(line(f"M-150,{y + 50}H150", PAPER, 4))
    return "".join(parts)
