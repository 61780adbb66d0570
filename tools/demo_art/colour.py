"""The palette, and blending between colours."""

CREAM = "#faf6ef"
PAPER = "#f6eddc"
ESPRESSO = "#2a1a12"
GREEN = "#1f4a3d"
GOLD = "#d3a550"
MADDER = "#9c2f26"

SAND = "#e4d0b0"
CLAY = "#d6a688"
SAGE = "#b9c3ab"
ROSE = "#dfbdb2"
SLATE = "#a9b6bb"
LINEN = "#e9dfcf"


def mix(start: str, end: str, amount: float) -> str:
    """The colour `amount` (0 to 1) of the way from `start` to `end`."""
    pairs = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * amount) for a, b in pairs).hex()


def lighter(colour: str, amount: float) -> str:
    return mix(colour, "#fffaf0", amount)


def darker(colour: str, amount: float) -> str:
    return mix(colour, "#1c0e07", amount)


def ramp(colours: tuple[str, ...], position: float) -> str:
    """The colour at `position` (clamped to 0 to 1) along evenly spaced `colours`."""
    scaled = min(max(position, 0), 0.9999) * (len(colours) - 1)
    index = int(scaled)
    return mix(colours[index], colours[index + 1], scaled - index)
