"""Builds SVG markup."""

import hashlib
import re
from collections.abc import Iterable
from xml.sax.saxutils import escape

Point = tuple[float, float]

# Gradients, clips and filters, keyed by a hash of their content so drawing order never matters.
_definitions: dict[str, str] = {}


def tag(name: str, *children: str, **attributes: str | float) -> str:
    """An element. Underscores in attribute names become hyphens."""
    written = "".join(
        f' {key.replace("_", "-")}="{round(value, 3) if isinstance(value, float) else value}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


def define(name: str, *children: str, **attributes: str | float) -> str:
    """Register a definition and return the `url(...)` that refers to it."""
    markup = tag(name, *children, **attributes)
    key = "d" + hashlib.sha256(markup.encode()).hexdigest()[:12]
    _definitions[key] = markup.replace(f"<{name}", f'<{name} id="{key}"', 1)
    return f"url(#{key})"


def document(*children: str, width: int = 1200) -> str:
    """A picture 1200 high, with the definitions it uses."""
    body = "".join(children)
    used = sorted(set(re.findall(r"url\(#(\w+)\)", body)))
    definitions = tag("defs", *(_definitions[key] for key in used))
    namespace = "http://www.w3.org/2000/svg"
    return tag("svg", definitions, body, xmlns=namespace, width=width, height=1200)


def _stops(colours: tuple[str, ...]) -> list[str]:
    last = len(colours) - 1
    return [tag("stop", offset=i / last, stop_color=colour) for i, colour in enumerate(colours)]


def across(*colours: str) -> str:
    return define("linearGradient", *_stops(colours))


def down(*colours: str) -> str:
    return define("linearGradient", *_stops(colours), x2=0, y2=1)


def glow(*colours: str, x: float = 0.5, y: float = 0.5, radius: float = 0.5) -> str:
    return define("radialGradient", *_stops(colours), cx=x, cy=y, r=radius)


def path(outline: str, fill: str, opacity: float = 1) -> str:
    return tag("path", d=outline, fill=fill, fill_opacity=opacity)


def line(outline: str, colour: str, width: float, opacity: float = 1) -> str:
    return tag(
        "path",
        d=outline,
        fill="none",
        stroke=colour,
        stroke_width=width,
        stroke_opacity=opacity,
        stroke_linecap="round",
        stroke_linejoin="round",
    )


def through(points: Iterable[Point]) -> str:
    """Path data joining `points` with straight lines."""
    return "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def rect(x: float, y: float, width: float, height: float, fill: str, corner: float = 0) -> str:
    return tag("rect", x=x, y=y, width=width, height=height, fill=fill, rx=corner)


def oval(x: float, y: float, rx: float, ry: float, fill: str) -> str:
    return tag("ellipse", cx=x, cy=y, rx=rx, ry=ry, fill=fill)


def dot(x: float, y: float, radius: float, fill: str) -> str:
    return oval(x, y, radius, radius, fill)


def text(words: str, y: float, size: float, fill: str, *, bold: bool = False) -> str:
    """A centred line. Capitals are spaced out; Arabic never is, so its letters join."""
    return tag(
        "text",
        escape(words if words.isascii() else f"\u202b{words}\u202c"),
        y=y,
        fill=fill,
        font_size=size,
        font_family="IBM Plex Sans Arabic",
        font_weight=600 if bold else 400,
        text_anchor="middle",
        letter_spacing=size * 0.18 if words.isupper() else 0,
    )


def at(x: float, y: float, *children: str, scale: float = 1, turn: float = 0) -> str:
    moves = f"translate({x:.1f} {y:.1f}) rotate({turn:.1f}) scale({scale:.3f})"
    return tag("g", *children, transform=moves)


def mirrored(*children: str) -> str:
    return tag("g", *children, transform="scale(-1 1)")


def clipped(shape: str, *children: str) -> str:
    return tag("g", *children, clip_path=define("clipPath", shape))


def faded(opacity: float, *children: str) -> str:
    return tag("g", *children, opacity=opacity)


def blurred(radius: float, *children: str) -> str:
    blur = tag("feGaussianBlur", stdDeviation=radius)
    region = {"x": "-50%", "y": "-50%", "width": "200%", "height": "200%"}
    effect = define("filter", blur, color_interpolation_filters="sRGB", **region)
    return tag("g", *children, filter=effect)
