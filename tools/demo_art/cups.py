"""Finjans, the mug and serving bowls."""

from .colour import ESPRESSO, GOLD, GREEN, MADDER, PAPER
from .lathe import Lathe
from .materials import PORCELAIN, Material, glaze
from .studio import shadow
from .svg import across, at, blurred, clipped, down, glow, line, oval, path
from .sweep import tube

FINJAN = Lathe("44,0 43,12|44,12 66,32 82,72 92,116 104,152", 0.24)
GILT = across("#a67226", "#f6dc94", "#c7963f", "#8a5c1c", "#e6bd62")
WHITE_INSIDE = across("#cdbfa6", "#efe6d4", "#fffbf2")


def _sadu() -> str:
    lozenges = FINJAN.repeat(7, [(0, 102), (0.5, 119), (1, 102), (0.5, 85)])
    eyes = FINJAN.repeat(7, [(0.3, 102), (0.5, 109), (0.7, 102), (0.5, 95)])
    teeth = FINJAN.repeat(14, [(0, 76), (0.5, 63), (1, 76)])
    light = across("#1c0e0730", "#ffffff38", "#ffffff00", "#1c0e0720", "#1c0e0755")
    return "".join(
        [
            FINJAN.band(76, 128, ESPRESSO),
            FINJAN.band(82, 122, MADDER),
            path(lozenges, PAPER),
            path(eyes + teeth, ESPRESSO),
            FINJAN.band(76, 128, light),
        ]
    )


def finjan(style: str = "sadu", *, full: bool = False) -> str:
    """A handleless cup in the "sadu" or "green" style."""
    if style == "sadu":
        outside = FINJAN.solid(PORCELAIN) + _sadu()
    else:
        teeth = FINJAN.repeat(10, [(0, 124), (0.5, 94), (1, 124)])
        outside = FINJAN.solid(glaze(GREEN)) + path(teeth, GILT) + FINJAN.band(129, 133, GILT)
    coffee = oval(0, -134, 90, 23, glow("#dba548", "#c58a2e", "#9a611c")) if full else ""
    return outside + FINJAN.mouth(WHITE_INSIDE, GILT, coffee)


def steam() -> str:
    wisps = "M-8,0C-44,-50 26,-84 -8,-150M22,-20C0,-70 62,-110 24,-200"
    return blurred(7, line(wisps, down("#ffffff00", "#ffffff90", "#ffffff20"), 10))


def poured(style: str = "sadu") -> str:
    """A finjan of coffee on the table."""
    return shadow(50, 0.24) + finjan(style, full=True)


def stacked(style: str, count: int) -> str:
    cups = [at(0, -52 * level, finjan(style)) for level in range(count)]
    nested = cups[0]
    for level, cup in enumerate(cups[1:]):
        nested += _inside(cup, -152 - 52 * level)
    return shadow(52, 0.24) + nested


def _inside(cup: str, rim: float) -> str:
    """`cup`, hidden where it sinks below the rim of the one beneath."""
    window = f"M-200,-900V{rim}H-100A100,22 0 0 0 100,{rim}H200V-900Z"
    return clipped(path(window, "#000"), cup)


def mug(colour: str = "#4d7479") -> str:
    body = Lathe("104,0 128,22 138,90 136,200 132,290", 0.2)
    coffee = oval(0, -268, 124, 26, glow("#4a2613", "#2a1309", "#7a4a24"))
    return "".join(
        [
            shadow(112, 0.2),
            tube("122,-238 182,-246 224,-196 208,-124 124,-84", 19, 16, glaze(colour)),
            body.solid(glaze("#cfa47a", 0), high=78),
            body.solid(glaze(colour), low=78),
            *(body.ring(height, "#ffffff", 3, 0.07) for height in range(104, 270, 26)),
            body.mouth(WHITE_INSIDE, "#e8d8bd", coffee, wall=8),
        ]
    )


def bowl(material: Material, heap: str) -> str:
    """A footed bowl 520 wide, with `heap` piled on the level of its rim."""
    body = Lathe("112,0 104,10 84,34|84,34 164,62 228,118 260,186", 0.22)
    teeth = body.repeat(18, [(0, 160), (0.5, 132), (1, 160)])
    window = path("M-400,-900V-186H-253A253,52 0 0 0 253,-186H400V-900Z", "#000")
    return "".join(
        [
            shadow(122, 0.22),
            body.solid(material),
            path(teeth, GOLD, 0.85),
            body.ring(167, GOLD, 3),
            body.mouth("#3a2210", GILT, wall=7),
            clipped(window, at(0, -186, heap)),
        ]
    )
