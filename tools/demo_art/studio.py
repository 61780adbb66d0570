"""The set: walls, niches, the table and the shadows that fall on them."""

import math

from .colour import darker, lighter, mix
from .curves import heading, spline
from .svg import at, blurred, clipped, down, faded, glow, line, oval, path, rect, through

HORIZON = 880
NICHES = {
    "round": "M-440,0V-380A440,440 0 0 1 440,-380V0Z",
    "pointed": "M-450,0V-440C-450,-730 -160,-750 0,-846C160,-750 450,-730 450,-440V0Z",
    "stepped": "M-450,0V-620h70v-70h70v-70h70v-70h480v70h70v70h70v70h70V0Z",
    "sun": "M0,-810a450,450 0 1 0 0.1,0Z",
}


def frond(colour: str) -> str:
    """A palm frond reaching to the right from the origin."""
    rib = spline("0,0 200,-30 420,20 620,150", 6)
    leaves = [line(through(rib), colour, 7)]
    for index, (x, y) in enumerate(rib):
        dx, dy = heading(rib, index)
        size = 0.55 + 0.6 * math.sin(index / len(rib) * math.pi)
        leaf = path("M0,0Q90,-17 220,6Q90,10 0,0", colour)
        for side in (-1, 1):
            turn = math.degrees(math.atan2(dy, dx)) + side * (60 - index * 2.2)
            leaves.append(at(x, y, leaf, scale=size, turn=turn))
    return "".join(leaves)


def backdrop(tone: str, niche: str = "round", width: int = 1200, inner: str = "") -> str:
    """A plaster wall with a recessed niche, optionally painted `inner`, above a table."""
    shade = darker(mix(tone, "#8a5636", 0.2), 0.4)
    outline = NICHES[niche]
    recess = clipped(
        path(outline, "#000"),
        path(outline, darker(inner, 0.5) if inner else mix(tone, shade, 0.36)),
        blurred(12, at(40, 26, path(outline, inner or lighter(tone, 0.34)))),
    )
    teeth = "".join(f"M{x},{HORIZON - 22}l20,-34l20,34Z" for x in range(0, width, 40))
    table = down(mix(tone, shade, 0.1), lighter(tone, 0.3), lighter(tone, 0.42))
    return "".join(
        [
            rect(0, 0, width, 1200, tone),
            path(teeth, shade, 0.17),
            at(width / 2, HORIZON, line(outline, lighter(tone, 0.3), 5), recess),
            faded(0.15, blurred(3.5, at(width + 70, -70, frond(shade), turn=116, scale=0.9))),
            rect(0, HORIZON, width, 1200 - HORIZON, table),
            rect(0, HORIZON - 30, width, 30, down(f"{shade}00", f"{shade}28")),
        ]
    )


def shadow(radius: float, tilt: float = 0.16) -> str:
    """What an object with a foot of `radius` casts on the table."""
    soft = glow("#24120870", "#24120850", "#2412081c", "#24120800")
    contact = glow(*["#1c0e07c0"] * 5, "#1c0e0760", "#1c0e0700")
    depth = radius * tilt
    cast = oval(radius * 0.6, 0, radius * 1.75 + 20, depth * 1.5 + 14, soft)
    return cast + oval(radius * 0.04, 3, radius * 1.14, depth * 1.12 + 6, contact)
