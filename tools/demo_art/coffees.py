"""What is printed on each coffee's pouch, and the wall it stands against."""

from typing import NamedTuple

from .colour import CLAY, GOLD, GREEN, LINEN, ROSE, SAGE, SAND, SLATE
from .labels import Motif, blossom, branch, dunes, fort, lattice, sunrise, terraces, weave
from .produce import BLOND, DARK, MEDIUM


class Coffee(NamedTuple):
    title: str
    subtitle: str
    latin: str
    colour: str
    accent: str
    motif: Motif
    wall: str
    roast: str = MEDIUM


SAUDI = {
    "najdi": Coffee("نجدية", "قهوة سعودية", "NAJDI", GREEN, GOLD, fort, SAND, BLOND),
    "hijazi": Coffee("حجازية", "قهوة سعودية", "HIJAZI", "#2f7477", GOLD, lattice, ROSE, BLOND),
    "shamali": Coffee("شمالية", "قهوة سعودية", "NORTHERN", "#772622", GOLD, weave, LINEN, DARK),
    "khawlani": Coffee("خولاني", "جبال جازان", "KHAWLANI", "#a8492a", GOLD, terraces, SAGE, BLOND),
    "harari": Coffee("هرري", "تحميص أشقر", "HARARI", "#bd8a2c", GOLD, branch, SLATE, BLOND),
    "qishr": Coffee("قشر", "بالزنجبيل والقرفة", "QISHR", "#87573a", "#e09a4a", sunrise, SAGE),
}
FILTER = {
    "yirgacheffe": Coffee("يرغاتشيفي", "إثيوبيا", "YIRGACHEFFE", "#cf7b5c", GOLD, blossom, LINEN),
    "guji": Coffee("قوجي", "إثيوبيا", "GUJI", "#57406d", "#e59a94", branch, ROSE),
    "huila": Coffee("ويلا", "كولومبيا", "HUILA", "#2d5783", "#eaa845", sunrise, SAND),
    "nyeri": Coffee("نيري", "كينيا", "NYERI", "#862c48", "#ec9364", terraces, SLATE),
    "haraz": Coffee("حراز", "اليمن", "HARAZ", "#40342e", "#d98d4a", terraces, CLAY),
}
ESPRESSOS = {
    "sahar": Coffee("السَّهَر", "خلطة إسبريسو", "LATE NIGHT", "#222d4b", GOLD, dunes, CLAY, DARK),
    "cerrado": Coffee("سيرادو", "البرازيل", "CERRADO", "#65752f", "#e8b63e", sunrise, LINEN),
    "decaf": Coffee("كولومبيا", "منزوعة الكافيين", "DECAF", "#5d7c8f", "#d9a98c", dunes, SAND),
}
COFFEES = SAUDI | FILTER | ESPRESSOS
