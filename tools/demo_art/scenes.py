"""Arranges the objects into each named picture."""

from collections.abc import Callable
from functools import partial

from . import brewers, produce
from .coffees import COFFEES, FILTER, SAUDI
from .colour import CLAY, GREEN, LINEN, ROSE, SAGE, SAND, SLATE
from .cups import bowl, mug, poured, stacked, steam
from .dallah import dallah, tray
from .labels import branch, sunrise
from .materials import BRASS, COPPER, PORCELAIN, STEEL, Material, glaze
from .packaging import carton, crate, crate_back, crate_lid, gift_box, jar, pouch
from .produce import AJWA, BLOND, KHALAS, MEDIUM, SUKKARI, Piece, bean, cardamom, date, heap, strewn
from .studio import backdrop, shadow
from .svg import at, document

Scene = Callable[[], str]

LEFT = "236,1050 296,1084 180,1096 352,1118"
RIGHT = "930,1062 990,1098 872,1112"
GREEN_GLAZE = glaze(GREEN)


def shot(wall: str, niche: str, *objects: str) -> str:
    return document(backdrop(wall, niche), *objects)


def solo(wall: str, niche: str, subject: str, scale: float, x: int = 600) -> str:
    """One piece of equipment with a few beans beside it."""
    beans = strewn(bean(MEDIUM), "236,1084 296,1116 176,1124 968,1112")
    return shot(wall, niche, at(x, 1020, subject, scale=scale), beans)


def dates_bowl(skin: str, material: Material = GREEN_GLAZE) -> str:
    return bowl(material, heap(date(skin), 260, 140, 84, 32))


def _coffee_piece(name: str) -> Piece:
    return produce.husk if name == "qishr" else bean(COFFEES[name].roast)


def coffee_front(name: str) -> str:
    coffee, piece = COFFEES[name], _coffee_piece(name)
    spiced = name in ("najdi", "hijazi", "shamali")
    niche = "pointed" if name in SAUDI else "round" if name in FILTER else "stepped"
    loose = strewn(piece, LEFT) + strewn(cardamom if spiced else piece, RIGHT)
    return shot(coffee.wall, niche, at(600, 1040, pouch(coffee), scale=1.08), loose)


def coffee_served(name: str) -> str:
    """The pouch with the pot it is meant for."""
    coffee = COFFEES[name]
    if name in SAUDI:
        pot = at(880, 990, dallah(), scale=0.94) + at(690, 1110, poured(), scale=0.85)
    elif name in FILTER:
        pot = at(830, 1040, brewers.pour_over(coffee.colour), scale=0.98)
    else:
        pot = at(850, 990, brewers.moka(), scale=0.88) + at(
            720, 1110, mug(coffee.colour), scale=0.6
        )
    wall = SAND if coffee.wall in (CLAY, ROSE, SLATE) else CLAY if name in SAUDI else SAGE
    bag = at(300, 1030, pouch(coffee), scale=0.8)
    return shot(wall, "sun", bag, pot, strewn(_coffee_piece(name), "170,1100 240,1128 440,1110"))


def coffee_beans(name: str) -> str:
    piece = _coffee_piece(name)
    beans = bowl(glaze(COFFEES[name].colour), heap(piece, 260, 130, 40))
    return shot(
        ROSE, "round", at(600, 1010, beans, scale=1.8), strewn(piece, LEFT + " " + RIGHT, 1.7)
    )


def spice(wall: str, piece: Piece, gap: int, bed: str, title: str, latin: str) -> str:
    subject = at(600, 1020, jar(piece, gap, bed, title, latin), scale=1.28)
    return shot(wall, "round", subject, strewn(piece, LEFT + " " + RIGHT, 1.3))


def pot(wall: str, subject: str, style: str, inner: str = "") -> str:
    cup = at(290, 1090, poured(style), scale=0.8)
    return document(backdrop(wall, "pointed", inner=inner), at(630, 1030, subject, scale=1.1), cup)


def cup_set(wall: str, style: str) -> str:
    tower = at(610, 960, stacked(style, 4), scale=1.85)
    cups = [at(x, y, poured(style), scale=1.6) for x, y in ((290, 1070), (915, 1085))]
    return shot(wall, "round", tower, *cups, strewn(cardamom, "560,1100 640,1126", 1.2))


def dates(wall: str, skin: str, material: Material) -> str:
    loose = strewn(date(skin), "250,1070 950,1086", 1.5, 20)
    return shot(wall, "pointed", at(600, 1000, dates_bowl(skin, material), scale=1.7), loose)


def service(style: str = "sadu") -> str:
    """A tray laid with a dallah, dates and two finjans."""
    return "".join(
        [
            tray(520),
            at(90, -44, dallah()),
            at(-300, -6, dates_bowl(SUKKARI), scale=0.62),
            at(-50, 56, poured(style), scale=0.76),
            at(320, 30, poured(style), scale=0.76),
        ]
    )


def hospitality_box() -> str:
    contents = [
        at(-170, -130, pouch(COFFEES["najdi"]), scale=0.66, turn=-3),
        at(170, -110, dates_bowl(SUKKARI, PORCELAIN), scale=0.7),
    ]
    box = crate_lid(GREEN) + crate_back(GREEN) + "".join(contents)
    box += crate("صندوق الضيافة", "HOSPITALITY BOX", GREEN)
    cups = [at(x, y, poured(), scale=0.86) for x, y in ((190, 1120), (1010, 1120))]
    return shot(CLAY, "round", at(600, 1030, box, scale=1.1), *cups)


def tasting_box() -> str:
    places = (("nyeri", -226, -5), ("huila", 226, 5), ("yirgacheffe", 0, 0))
    bags = [at(x, -150, pouch(COFFEES[n]), scale=0.54, turn=turn) for n, x, turn in places]
    colour = "#5a3322"
    box = crate_back(colour) + "".join(bags) + crate("صندوق التذوّق", "TASTING BOX", colour)
    return shot(SAGE, "round", at(600, 1050, box, scale=1.24))


def filters() -> str:
    fan = [at(800, 1010, brewers.paper_filter(), turn=t, scale=1.25) for t in (-8, 4, 16)]
    box = carton("فلاتر ورقية", "100 PAPER FILTERS", "#9a6b42", branch)
    return shot(SLATE, "stepped", at(800, 1010, shadow(60)), *fan, at(440, 1040, box, scale=1.1))


def drip_box() -> str:
    return carton("أظرف مقطّرة", "10 DRIP BAGS", "#2d5783", sunrise)


def banner() -> str:
    return document(
        backdrop(SAND, "pointed", 1600, GREEN),
        at(262, 1000, pouch(COFFEES["khawlani"]), scale=0.64),
        at(900, 1046, tray(510)),
        at(800, 1004, dallah(), scale=1.1),
        at(1216, 1040, dates_bowl(SUKKARI, PORCELAIN), scale=0.66),
        at(560, 1064, poured(), at(0, -160, steam()), scale=0.84),
        at(960, 1094, poured(), scale=0.84),
        strewn(bean(BLOND), "150,1070 206,1098 112,1120 284,1078 310,1132 1460,1090", 0.85),
        strewn(cardamom, "400,1112 462,1150 1420,1140", 0.9),
        width=1600,
    )


def _equipment() -> dict[str, Scene]:
    return {
        "kettle": lambda: solo(ROSE, "round", brewers.kettle(), 1.28, 630),
        "kettle-2": lambda: shot(
            SAND,
            "sun",
            at(830, 1000, brewers.kettle(), scale=0.84),
            at(250, 1070, brewers.pour_over(), scale=0.8),
        ),
        "grinder": lambda: solo(CLAY, "stepped", brewers.grinder(), 1.12, 560),
        "dripper": lambda: solo(SAGE, "round", shadow(152, 0.18) + brewers.dripper(), 1.75, 580),
        "french-press": lambda: solo(SLATE, "round", brewers.french_press(), 1.1, 575),
        "moka": lambda: solo(ROSE, "stepped", brewers.moka(), 1.18, 580),
        "cezve": lambda: solo(SAGE, "pointed", brewers.cezve(), 1.25, 490),
        "scale": lambda: solo(
            SAND, "round", brewers.scale() + at(0, -146, brewers.pour_over(), scale=0.74), 1.2
        ),
        "server": lambda: solo(CLAY, "sun", brewers.server(), 1.65, 570),
        "filters": filters,
    }


def _tableware() -> dict[str, Scene]:
    return {
        "dallah-brass": lambda: pot(CLAY, dallah(), "sadu", GREEN),
        "dallah-brass-2": lambda: shot(SAND, "pointed", at(600, 1030, service())),
        "dallah-brass-3": lambda: shot(CLAY, "sun", at(660, 1400, dallah(), scale=1.6)),
        "dallah-steel": lambda: pot(ROSE, dallah(STEEL, STEEL, "plain"), "green"),
        "dallah-copper": lambda: pot(SAGE, dallah(COPPER, BRASS, "hammered"), "sadu"),
        "dallah-flask": lambda: pot(SLATE, dallah(PORCELAIN, BRASS, "plain"), "green"),
        "dallah-flask-2": lambda: pot(ROSE, dallah(GREEN_GLAZE, BRASS, "plain"), "green"),
        "finjans-sadu": lambda: cup_set(SLATE, "sadu"),
        "finjans-sadu-2": lambda: shot(
            CLAY, "sun", at(600, 1010, poured(), at(0, -160, steam(), scale=0.6), scale=3.3)
        ),
        "finjans-green": lambda: cup_set(SAND, "green"),
        "mug": lambda: solo(LINEN, "round", mug() + at(0, -290, steam()), 1.8, 550),
    }


def _pantry() -> dict[str, Scene]:
    return {
        "cardamom": lambda: spice(ROSE, cardamom, 36, "#39461f", "هيل", "CARDAMOM"),
        "saffron": lambda: spice(SAND, produce.saffron, 20, "#6a100b", "زعفران", "SAFFRON"),
        "cloves": lambda: spice(SAGE, produce.clove, 28, "#24120a", "قرنفل", "CLOVES"),
        "drip-bags": lambda: solo(ROSE, "round", drip_box(), 1.2, 570),
        "drip-bags-2": lambda: shot(
            SAND, "sun", at(400, 1000, drip_box()), at(820, 1080, mug(), at(0, -290, steam()))
        ),
        "sukkari": lambda: dates(SAND, SUKKARI, GREEN_GLAZE),
        "sukkari-2": lambda: shot(SAGE, "round", at(600, 1030, service("green"))),
        "ajwa": lambda: dates(CLAY, AJWA, PORCELAIN),
        "khalas": lambda: dates(SLATE, KHALAS, BRASS),
        "maamoul": lambda: shot(
            ROSE,
            "pointed",
            at(600, 1000, bowl(GREEN_GLAZE, heap(produce.maamoul, 260, 150, 118, 12)), scale=1.7),
            strewn(produce.maamoul, "240,1070 960,1086", 1.45, 4),
        ),
        "gift-majlis": hospitality_box,
        "gift-majlis-2": lambda: shot(
            SAND, "pointed", at(560, 1020, gift_box("صندوق الضيافة"), scale=1.18)
        ),
        "gift-tasting": tasting_box,
    }


def all_scenes() -> dict[str, Scene]:
    """Every picture by its file name, without the extension."""
    scenes: dict[str, Scene] = {"banner": banner}
    for name in COFFEES:
        scenes[name] = partial(coffee_front, name)
        scenes[f"{name}-2"] = partial(coffee_served, name)
    for name in ("najdi", "khawlani", "yirgacheffe"):
        scenes[f"{name}-3"] = partial(coffee_beans, name)
    return scenes | _equipment() | _tableware() | _pantry()
