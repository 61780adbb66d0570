"""A run's CPU figures as an SVG: a panel of bars for each operation, each to its own scale."""

from html import escape

from benchmarks.peers.ratios import EARLIER
from benchmarks.peers.report import number
from benchmarks.peers.system import OPERATIONS

COLUMNS, PANEL_WIDTH, PANEL_HEIGHT, TOP = 2, 400, 156, 56
LABELS, LONGEST, ROW = 112, 220, 24
OURS, OTHERS, INK = "#0f6b5c", "#a8a29a", "#24211d"


def chart(result: dict) -> str:
    panels = [
        (title, bars)
        for name, title in OPERATIONS.items()
        if (bars := _bars(result["systems"], name))
    ]
    width, height = COLUMNS * PANEL_WIDTH, TOP + -(-len(panels) // COLUMNS) * PANEL_HEIGHT
    heading = "CPU milliseconds for each operation, application and database. Shorter is better."
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
        f'width="{width}" font-family="system-ui, sans-serif" font-size="13" fill="{INK}">',
        f"<title>{heading}</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        f'<text x="16" y="28" font-size="15">{heading}</text>',
    ]
    for at, (title, bars) in enumerate(panels):
        x, y = 16 + at % COLUMNS * PANEL_WIDTH, TOP + at // COLUMNS * PANEL_HEIGHT
        lines += [f'<g transform="translate({x} {y})">', *_panel(title, bars), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def _bars(systems, operation: str) -> dict[str, float]:
    today = (each for key, each in systems.items() if key != EARLIER)
    having = (each for each in today if operation in each["operations"])
    return {each["label"]: each["operations"][operation]["cpu_ms"] for each in having}


def _panel(title: str, bars: dict[str, float]) -> list[str]:
    lines = [f'<text y="10" font-weight="600" font-size="14">{title}</text>']
    for at, (label, value) in enumerate(bars.items()):
        y, length = 20 + at * ROW, max(1, LONGEST * value / max(bars.values()))
        colour = OURS if label.startswith("Dallah") else OTHERS
        lines += [
            f'<text y="{y + 13}">{escape(label)}</text>',
            f'<rect x="{LABELS}" y="{y}" width="{length:.1f}" height="17" fill="{colour}"/>',
            f'<text x="{LABELS + length + 6:.1f}" y="{y + 13}">{number(value)}</text>',
        ]
    return lines
