"""The dallah, and the tray it is served on."""

import math

from .colour import ESPRESSO
from .lathe import Lathe
from .materials import BRASS, Material
from .studio import shadow
from .svg import across, at, blurred, clipped, dot, down, line, oval, path
from .sweep import blade, tube

BODY = Lathe("158,12 176,48 180,92 162,148 122,212 90,272 76,328 80,384 97,440 116,482", tilt=0.13)
CUT = "#2c1704"


def _collar(radius: int, height: int, material: Material) -> str:
    profile = f"{radius - 5},{height} {radius},{height + 6} {radius - 5},{height + 13}"
    return Lathe(profile, 0.13).solid(material)


def _cut(outline: str, width: float = 1.8) -> str:
    """An engraved line, with light catching its lower edge."""
    return at(0.8, 1.4, line(outline, "#fff6d8", width, 0.45)) + line(outline, CUT, width, 0.62)


def _engraving() -> str:
    teeth = BODY.repeat(11, [(0, 142), (0.5, 192), (1, 142)])
    cores = BODY.repeat(11, [(0.27, 149), (0.5, 173), (0.73, 149)])
    lozenges = BODY.repeat(11, [(0, 98), (0.5, 124), (1, 98), (0.5, 72)])
    eyes = BODY.repeat(11, [(0.3, 98), (0.5, 109), (0.7, 98), (0.5, 87)])
    neck = BODY.repeat(9, [(0, 446), (0.5, 410), (1, 446)])
    rings = [BODY.ring(height, CUT, 2, 0.55) for height in (56, 64, 132, 139, 450, 457)]
    return _cut(teeth + lozenges + neck) + path(cores + eyes, CUT, 0.55) + "".join(rings)


def dents(body: Lathe, low: int, high: int) -> str:
    """Hammer marks between two heights."""
    marks = []
    paint = down("#2b0f0848", "#2b0f0800", "#ffeadb58")
    for row, height in enumerate(range(low, high, 17)):
        count = int(body.radius(height) / 6.4)
        for cell in range(count):
            angle = -86 + (cell + 0.25 + row % 2 / 2) * 172 / count
            x, y = body.spot(angle, height + 2 * math.sin(cell * 7 + row))
            marks.append(oval(x, y, 9.5 * math.cos(math.radians(angle)), 8.5, paint))
    return "".join(marks)


def _spout(material: Material) -> str:
    throat = "-104,-196 -166,-270 -186,-362 -194,-444 -228,-496 -288,-506 -356,-462"
    crest = "-40,-250 -62,-340 -92,-430 -122,-526 -200,-590 -296,-566 -356,-464"
    seam = "M-126,-478C-160,-584 -280,-584 -352,-468"
    return blade(throat, crest, material) + line(seam, CUT, 1.8, 0.3)


def _handle(material: Material) -> str:
    return "".join(
        [
            tube("92,-452 150,-468 205,-496 262,-506", 12, 14, material),
            tube("262,-508 268,-430 240,-330 190,-230 162,-164 182,-120 212,-114", 16, 7, material),
            at(262, -486, Lathe("9,0 21,18 15,36 4,48 0,62").solid(material)),
            at(214, -102, Lathe("3,0 12,11 2,23").solid(material)),
            tube("104,-500 128,-512 146,-496 150,-470", 6, 6, material),
        ]
    )


def dallah(material: Material = BRASS, trim: Material = BRASS, finish: str = "engraved") -> str:
    """A pot 810 high, whose finish is "engraved", "hammered" or "plain"."""
    lid = Lathe("112,494 104,522 78,556 46,586 24,618 14,646", 0.13)
    finial = Lathe(
        "20,644 22,649 11,655|10,655 24,668 24,682 9,696|8,696 15,701 8,707"
        "|7,707 18,728 13,760 0.5,812",
        0.13,
    )
    marks = ""
    if finish == "engraved":
        marks = _engraving()
    elif finish == "hammered":
        marks = dents(BODY, 36, 300) + dents(BODY, 368, 470)
    crown = _cut(lid.repeat(8, [(0.1, 518), (0.5, 562), (0.9, 518)]), 1.5)
    return "".join(
        [
            shadow(170, 0.13),
            _spout(trim if finish == "plain" else material),
            _handle(trim),
            _collar(170, 0, trim),
            BODY.solid(material, high=308),
            _collar(86, 308, trim),
            _collar(82, 322, trim),
            BODY.solid(material, low=336),
            marks,
            BODY.ring(477, ESPRESSO, 5, 0.3),
            _collar(124, 481, trim),
            lid.solid(material),
            crown if finish == "engraved" else "",
            finial.solid(trim),
        ]
    )


def tray(radius: int) -> str:
    """A round brass tray with a beaded border."""
    wall = Lathe(f"{radius - 22},0 {radius - 6},10 {radius},24", 0.2)
    face = across("#8a5c1c", "#dcb35c", "#f0d389", "#c7963f", "#a67226", "#c99a45", "#7c5016")
    rim = across("#b5812f", "#fff0bd", "#e6bd62", "#8a5c1c", "#e6bd62")
    angles = [step * math.tau / 120 for step in range(120)]
    reach = radius - 44
    beads = [
        dot(reach * math.cos(a), reach * 0.19 * math.sin(a) - 14, 2.4, CUT + "70") for a in angles
    ]
    floor = clipped(
        oval(0, -24, radius, radius * 0.2, CUT), oval(0, -10, radius - 14, radius * 0.19, face)
    )
    return (
        blurred(9, oval(14, 4, radius, radius * 0.2, "#24120878"))
        + wall.solid(BRASS)
        + wall.mouth(across("#4e300c", "#8a5c1c", "#d9ae58"), rim, floor, *beads, wall=8)
    )
