"""Derives a palette from the merchant's colour that meets WCAG 2 AA contrast."""

from functools import lru_cache
from typing import NamedTuple

READABLE = 4.5  # for text
VISIBLE = 3  # for icons, borders and the focus ring
WHITE, BLACK = "#ffffff", "#000000"
DARKEST_PAPER = "#f0e8da"  # of the backgrounds that coloured text is written on


class Palette(NamedTuple):
    fill: str  # the colour itself, for buttons and bars
    on_fill: str  # text on those
    brand: str  # the colour, darkened until it can be read as text


@lru_cache(maxsize=16)
def palette_of(colour: str) -> Palette:
    return Palette(colour, text_on(colour), darkened(colour, DARKEST_PAPER, READABLE))


def text_on(colour: str) -> str:
    return WHITE if contrast(colour, WHITE) >= READABLE else BLACK


def darkened(colour: str, paper: str, ratio: float) -> str:
    """Return the lightest shade of `colour` that has that contrast with a pale `paper`."""
    shades = (mixed(colour, BLACK, percent) for percent in range(100, -1, -2))
    return next(shade for shade in shades if contrast(shade, paper) >= ratio)


def mixed(colour: str, base: str, percent: int) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(base[1:]), strict=True)
    return (
        "#" + bytes((one * percent + other * (100 - percent)) // 100 for one, other in pairs).hex()
    )


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: str) -> float:
    parts = (channel / 255 for channel in bytes.fromhex(colour[1:]))
    red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
