"""Pouches, jars and boxes."""

from .coffees import Coffee
from .colour import ESPRESSO, GOLD, GREEN, PAPER, darker, lighter
from .labels import Motif
from .lathe import Lathe
from .materials import BRASS, glass
from .produce import Piece, packed
from .studio import shadow
from .svg import (
    across,
    at,
    blurred,
    clipped,
    down,
    faded,
    line,
    mirrored,
    path,
    rect,
    text,
    through,
)

BRAND = "محمصة الدلّة"
WINDOW = "M-150,0V-150A150,150 0 0 1 150,-150V0Z"
POUCH = (
    "M-240,-780H240q10,0 10,10V-716l-9,5l9,5C252,-520 240,-200 222,-22Q220,-4 196,0"
    "Q0,18 -196,0Q-220,-4 -222,-22C-240,-200 -252,-520 -250,-706l9,-5l-9,-5V-770q0,-10 10,-10Z"
)


def _window(motif: Motif, colour: str, accent: str) -> str:
    sky = path(WINDOW, lighter(accent, 0.72))
    return clipped(path(WINDOW, "#000"), sky, motif(colour, accent))


def _teeth(left: int, right: int, y: int, colour: str) -> str:
    return path("".join(f"M{x},{y}l10,-17l10,17Z" for x in range(left, right, 20)), colour)


def _label(coffee: Coffee) -> str:
    return "".join(
        [
            path("M-166,-96V-436A166,166 0 0 1 166,-436V-96Z", PAPER),
            at(0, -286, _window(coffee.motif, coffee.colour, coffee.accent)),
            text(coffee.title, -218, 60 if len(coffee.title) > 7 else 66, ESPRESSO, bold=True),
            text(coffee.subtitle, -160, 27, darker(coffee.colour, 0.3)),
            text(coffee.latin, -119, 17, darker(coffee.colour, 0.3), bold=True),
        ]
    )


def pouch(coffee: Coffee) -> str:
    """A stand-up pouch 780 high."""
    foil = lighter(coffee.accent, 0.45)
    fold = "M-250,-690C-206,-560 -196,-260 -222,-20L-270,-20Z"
    gusset = "M-226,-14Q-190,-50 -180,-130Q-170,-40 -110,4Z"
    dimple = "M-246,-684Q-180,-660 -130,-590Q-190,-634 -246,-650Z"
    light = across("#00000018", "#ffffff1c", "#ffffff08", "#00000000", "#00000014", "#00000048")
    surface = [
        _label(coffee),
        text(BRAND, -632, 31, foil, bold=True),
        _teeth(-240, 240, -44, foil + "b0"),
        line("M-240,-38H240", foil, 2, 0.7),
        rect(-260, -790, 520, 820, light),
        rect(-260, -690, 520, 190, down("#ffffff00", "#ffffff16", "#ffffff00")),
        rect(-260, -90, 520, 110, down("#00000000", "#00000048")),
        blurred(7, path(fold + gusset, "#000", 0.17), mirrored(path(fold + gusset, "#000", 0.26))),
        blurred(6, path(dimple, "#fff", 0.16), mirrored(path(dimple, "#000", 0.16))),
        blurred(6, line("M-212,-600C-196,-460 -192,-300 -200,-150", "#fff", 9, 0.2)),
        *(line(f"M-250,{y}H250", "#000", 1.6, 0.13) for y in range(-772, -732, 6)),
        line("M-236,-692H236", "#000", 5, 0.22),
        line("M-236,-697H236", "#fff", 3, 0.2),
    ]
    body = path(POUCH, coffee.colour) + clipped(path(POUCH, "#000"), *surface)
    return at(0, -6, shadow(222, 0.07)) + body


def jar(piece: Piece, gap: int, bed: str, title: str, latin: str) -> str:
    """A glass jar of `piece`, lying `gap` apart on a `bed` colour."""
    body = Lathe("170,0 200,16 206,60|206,60 206,420|206,420 196,470 164,510 160,540", 0.12)
    lid = Lathe("176,526 176,596|176,596 172,604 160,608|160,608 1,610", 0.12)
    inside = "M-196,-440H196V-40Q196,8 0,12Q-196,8 -196,-40Z"
    window = path(inside + "M-196,-439V-500H196V-439Z", "#000")
    dusk = across("#1c0e0760", "#1c0e0700", "#1c0e0700", "#1c0e0718", "#1c0e0780")
    contents = [rect(-200, -400, 400, 420, bed), packed(piece, 400, 430, gap)]
    return "".join(
        [
            shadow(190, 0.12),
            clipped(window, *contents, rect(-200, -420, 400, 440, dusk)),
            body.shell(glass),
            lid.solid(BRASS),
            line(lid.repeat(36, [(0.5, 536), (0.5, 586)]), ESPRESSO, 1.5, 0.25),
            path("M-112,-80V-230A112,112 0 0 1 112,-230V-80Q0,-68 -112,-80Z", PAPER),
            line("M-102,-89V-230A102,102 0 0 1 102,-230V-89Q0,-78 -102,-89Z", GOLD, 2),
            text(BRAND, -262, 21, GREEN),
            text(title, -186, 56, ESPRESSO, bold=True),
            text(latin, -122, 16, GREEN, bold=True),
        ]
    )


def _block(half: int, height: int, colour: str) -> str:
    """A box showing its front, top and right side."""
    side = through([(half, 0), (half + 60, -44), (half + 60, -height - 44), (half, -height)])
    top = f"M{-half},{-height}l60,-44h{2 * half}l-60,44Z"
    front = rect(
        -half, -height, 2 * half, height, across(lighter(colour, 0.07), darker(colour, 0.1))
    )
    return path(side, darker(colour, 0.36)) + path(top, lighter(colour, 0.2)) + front


def _block_shadow(half: int) -> str:
    cast = f"M{-half - 6},8H{half + 30}l170,-60H{-half}Z"
    return blurred(11, path(cast, ESPRESSO, 0.36)) + line(
        f"M{-half + 3},0H{half}l56,-42", ESPRESSO, 5, 0.4
    )


def carton(title: str, latin: str, colour: str, motif: Motif) -> str:
    """An upright printed box 640 high."""
    return "".join(
        [
            _block_shadow(210),
            _block(210, 640, colour),
            text(BRAND, -578, 28, PAPER, bold=True),
            at(0, -240, line(WINDOW, PAPER, 14), _window(motif, colour, GOLD)),
            text(title, -150, 54, PAPER, bold=True),
            text(latin, -90, 19, PAPER),
            _teeth(-210, 210, -24, GOLD),
        ]
    )


def crate(title: str, latin: str, colour: str) -> str:
    """The front of an open box 760 wide, to draw over its contents."""
    front = rect(-380, -190, 760, 190, across(lighter(colour, 0.08), colour, darker(colour, 0.25)))
    words = text(title, -104, 50, lighter(GOLD, 0.4), bold=True) + text(latin, -56, 17, GOLD)
    return front + words + _teeth(-380, 380, -10, GOLD) + line("M-379,-190H379", GOLD, 4)


def crate_back(colour: str) -> str:
    """The inside of the open box, to draw under its contents."""
    well = path("M-380,-190L-330,-270H330L380,-190Z", darker(colour, 0.5))
    rim = line("M-379,-190L-330,-270H330L379,-190", GOLD, 4)
    return blurred(9, rect(-386, -40, 796, 52, "#24120890")) + well + rim


def crate_lid(colour: str) -> str:
    """The raised lid of the open box, lined with paper."""
    lining = rect(-312, -702, 624, 440, down(PAPER, darker(PAPER, 0.22)))
    rows = [_teeth(-300, 300, y, GOLD) for y in (-672, -400)]
    greeting = at(150, 0, text("حيّاكم الله", -528, 54, colour, bold=True))
    return rect(-330, -720, 660, 456, colour, 6) + lining + "".join(rows) + greeting


def gift_box(title: str) -> str:
    """A closed box tied with a gold ribbon."""
    satin = across("#b5812f", "#f0d389", "#c7963f")
    loop = path("M0,0C-50,-130 -190,-130 -160,-40C-146,-2 -60,6 0,0", satin)
    loop += path("M-8,-3C-60,-64 -140,-70 -132,-34C-120,-10 -60,-4 -8,-3", "#7c5016")
    loop += path("M0,0Q-60,10 -104,84L-72,78L-62,108Q-36,36 0,0", satin)
    lozenges = "".join(f"M{x},-62l20,-20l20,20l-20,20Z" for x in range(-340, 340, 40))
    return "".join(
        [
            _block_shadow(340),
            _block(340, 340, GREEN),
            rect(-340, -300, 680, 40, down("#00000060", "#00000000")),
            at(0, -300, _block(350, 84, GREEN)),
            faded(0.8, line(lozenges, GOLD, 2)),
            at(
                -90,
                0,
                text(title, -170, 58, lighter(GOLD, 0.4), bold=True),
                text(BRAND, -116, 24, GOLD),
            ),
            rect(170, -384, 62, 384, satin),
            path("M170,-384l60,-44h62l-60,44Z", "#ecca7c"),
            at(224, -408, loop, mirrored(loop), rect(-22, -26, 44, 44, satin, 14)),
        ]
    )
