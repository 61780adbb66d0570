"""Brewing equipment."""

from .colour import ESPRESSO, PAPER, ramp
from .dallah import dents
from .lathe import Lathe
from .materials import BRASS, COPPER, GRAPHITE, STEEL, WALNUT, glass, glaze
from .studio import shadow
from .svg import across, at, down, glow, line, oval, path, rect, text, through
from .sweep import grip, tube

BREW = glaze("#47200e", 0.05)


def kettle() -> str:
    paint = glaze("#2a5a4a", 0.2)
    body = Lathe("196,0 208,10 208,26|208,26 142,340|142,340 136,350 122,354")
    return "".join(
        [
            shadow(204),
            tube("-180,-62 -262,-84 -292,-180 -300,-300 -340,-366 -408,-356", 21, 10, paint),
            tube("130,-306 200,-330 258,-346", 13, 13, BRASS),
            grip("238,-388 290,-270 356,-110", 29, WALNUT),
            tube("262,-334 267,-323", 30, 30, BRASS),
            body.solid(paint),
            Lathe("126,352 128,360 122,368").solid(BRASS),
            Lathe("120,366 80,380 10,386").solid(paint),
            Lathe("12,384 11,408").solid(BRASS),
            Lathe("22,406 36,446|36,446 30,453 1,455").solid(WALNUT),
            body.band(28, 34, across("#8a5c1c", "#f0d389", "#b5812f", "#704612", "#b5812f")),
        ]
    )


def grinder() -> str:
    body = Lathe("104,0 112,8 112,20|112,20 112,560")
    knurl = body.repeat(20, [(0, 290), (0.5, 302), (1, 290), (0.5, 278)])
    return "".join(
        [
            shadow(112),
            body.solid(GRAPHITE, high=190),
            Lathe("115,190 115,236").solid(BRASS),
            line(body.repeat(18, [(0.5, 198), (0.5, 216)]), ESPRESSO, 2, 0.7),
            body.solid(GRAPHITE, low=238),
            *(at(0, -24 * row, line(knurl, "#fff", 1.2, 0.2)) for row in range(9)),
            Lathe("115,548 115,574|115,574 108,580 1,584").solid(BRASS),
            Lathe("18,582 18,622|18,622 1,626").solid(STEEL),
            tube("0,-610 120,-612 200,-640 310,-644", 9, 9, STEEL),
            at(304, -634, Lathe("10,0 10,24").solid(STEEL)),
            at(304, -654, Lathe("16,0 40,34 46,68 30,96 1,104").solid(WALNUT)),
        ]
    )


def dripper(colour: str = "#c4694a") -> str:
    cone = Lathe("66,22 72,52|72,52 206,270", 0.18)
    paper = Lathe("198,268 222,312", 0.18)
    grounds = oval(0, -284, 176, 32, glow("#a06a38", "#5a3018", "#3a1d0e"))
    return "".join(
        [
            tube("170,-226 244,-222 254,-160 190,-108 104,-100", 15, 13, glaze(colour)),
            Lathe("150,0 156,8 150,16|150,16 66,24", 0.18).solid(glaze(colour)),
            cone.solid(glaze(colour)),
            line(cone.repeat(11, [(0.5, 62), (0.5, 252)]), ESPRESSO, 4, 0.13),
            Lathe("206,264 211,270 206,276", 0.18).solid(glaze(colour)),
            paper.solid(glaze("#fbf4e6", 0), low=276),
            paper.mouth(across("#d5c5a8", PAPER, "#fffdf6"), "#fffdf6", grounds, wall=2),
        ]
    )


def server() -> str:
    body = Lathe("150,0 184,22 190,80 162,200 126,300 124,330 138,366")
    coffee = Lathe("144,10 176,28 182,80 168,160|168,160 1,161")
    marks = "".join(f"M10,{y}h{46 if y % 80 == 0 else 26}" for y in range(-240, -40, 40))
    return "".join(
        [
            shadow(160),
            grip("112,-304 220,-304 270,-244 258,-150 222,-106", 14, WALNUT),
            coffee.solid(BREW),
            oval(0, -161, 167, 26, glow("#5c2e14", "#3a1a0b", "#8a5428")),
            body.shell(glass),
            body.band(292, 318, across("#704612", "#f6dc94", "#b5812f", "#704612", "#c7963f")),
            line("M-138,-366a138,22 0 0 0 276,0a138,22 0 0 0 -276,0", "#fff", 4, 0.8),
            line(marks, "#fff", 3, 0.8),
        ]
    )


def pour_over(colour: str = "#c4694a") -> str:
    return server() + line("M0,-340V-166", "#6b3514", 4, 0.8) + at(0, -366, dripper(colour))


def french_press() -> str:
    body = Lathe("160,20 160,540")
    return "".join(
        [
            shadow(166),
            tube("150,-470 270,-470", 11, 11, COPPER),
            tube("150,-130 270,-130", 11, 11, COPPER),
            grip("270,-510 272,-300 270,-90", 25, WALNUT),
            Lathe("168,0 166,60").solid(COPPER),
            Lathe("153,60 153,380").solid(BREW),
            Lathe("153,380 153,402").solid(glaze("#b98345", 0)),
            Lathe("153,402 153,414|153,414 1,422").solid(STEEL),
            tube("0,-420 0,-720", 6, 6, STEEL),
            body.shell(glass),
            *(
                body.band(
                    low, low + 28, across("#702e17", "#ffd2b4", "#b8623a", "#5a2412", "#c9764c")
                )
                for low in (116, 456)
            ),
            Lathe("168,536 168,556|168,556 140,590 70,616 10,622").solid(COPPER),
            tube("0,-620 0,-720", 6, 6, STEEL),
            Lathe("8,706 34,724 36,752 18,772 1,776").solid(WALNUT),
        ]
    )


def _facets(low: tuple[int, int], high: tuple[int, int], lift: float = 0) -> str:
    """The visible faces of a many-sided pot between two (radius, height) levels."""
    corners = ((-1, 0), (-0.8, 0.1), (-0.32, 0.16), (0.32, 0.16), (0.8, 0.1), (1, 0))
    tones = ("#3a3b3d", "#8e8e8c", "#d2d1cc", "#ffffff")
    faces = []
    for index, light in enumerate((0.5, 0.9, 0.62, 0.24, 0.4)):
        a, b = corners[index : index + 2]
        ends = ((a, low), (b, low), (b, high), (a, high))
        outline = through((x * r, y * r - h) for (x, y), (r, h) in ends) + "Z"
        paint = down(ramp(tones, light + lift + 0.1), ramp(tones, light + lift - 0.12))
        faces.append(path(outline, paint) + line(outline, "#fff", 1.5, 0.4))
    return "".join(faces)


def moka() -> str:
    return "".join(
        [
            shadow(186),
            grip("140,-544 250,-552 298,-510 300,-420 280,-330", 23, WALNUT),
            path("M-170,-572L-246,-580L-148,-440Z", down("#e6e5e0", "#77787a")),
            _facets((190, 0), (134, 250)),
            Lathe("132,246 132,304").solid(STEEL),
            _facets((128, 306), (186, 570), -0.06),
            _facets((190, 572), (20, 648), 0.1),
            Lathe("16,640 28,692|28,692 22,700 1,702").solid(WALNUT),
            oval(44, -160, 17, 17, glow("#3a2210", "#f0d389", "#8a5c1c")),
        ]
    )


def cezve() -> str:
    body = Lathe("140,0 168,30 168,100 130,210 110,280 120,330 144,364", 0.2)
    foam = oval(0, -352, 126, 26, glow("#c08a50", "#94592a", "#5a3018"))
    return "".join(
        [
            shadow(148, 0.2),
            tube("104,-284 190,-330 290,-410", 13, 11, BRASS),
            grip("264,-389 380,-484 480,-566", 24, WALNUT),
            body.solid(COPPER),
            dents(body, 26, 270),
            body.mouth(across("#77787a", "#d9d8d3"), "#eba078", foam, wall=6),
        ]
    )


def scale() -> str:
    """A flat scale whose platform is centred 150 above the origin."""
    display = at(-120, 0, text("02:30", -22, 46, "#ffe9bd")) + at(
        110, 0, text("15.0 g", -22, 46, "#ffe9bd")
    )
    return "".join(
        [
            at(0, -8, shadow(340, 0.05)),
            path(
                "M-340,-72L-268,-214Q-264,-222 -250,-222H250Q264,-222 268,-214L340,-72Z", "#3c3e40"
            ),
            path("M-306,-92L-250,-208H250L306,-92Z", across("#55585a", "#2c2e30")),
            rect(-342, -80, 684, 80, down("#2a2b2d", "#111213"), 16),
            line("M-328,-79H328", "#fff", 2, 0.25),
            display,
            *(line(f"M{x},-48a10,10 0 1 0 0.1,0", PAPER, 2.5, 0.7) for x in (-286, 286)),
        ]
    )


def paper_filter() -> str:
    """A folded cone filter with its tip on the origin."""
    outline = "M0,0L-200,-270Q0,-400 200,-270Z"
    seam = line("M-4,-22L-184,-266", "#bda988", 7, 0.4)
    return path(outline, across("#fffdf6", "#eadfc8")) + line(outline, "#bda988", 1.5) + seam
