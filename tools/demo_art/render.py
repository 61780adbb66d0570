"""Turns an SVG document into a WebP file, using only the shop's own font."""

import io
from pathlib import Path

import resvg_py
from fontTools.ttLib import woff2  # type: ignore[import-untyped]
from PIL import Image

PACKAGE = Path(__file__).resolve().parents[2] / "src" / "dallah"
FONTS = PACKAGE / "web" / "storefront" / "static" / "fonts"
PICTURES = PACKAGE / "shop" / "demo" / "pictures"
BYTES_PER_PIXEL = 45_000 / 1200**2


def unpack_fonts(folder: Path) -> list[str]:
    """Decompress the shop's fonts into `folder`, since resvg cannot read WOFF2."""
    for font in FONTS.glob("*.woff2"):
        woff2.decompress(str(font), str(folder / f"{font.stem}.ttf"))
    return sorted(str(font) for font in folder.glob("*.ttf"))


def write_webp(svg: str, fonts: list[str], target: Path) -> None:
    """Render `svg` and save it at the best quality that fits the size budget."""
    png = resvg_py.svg_to_bytes(svg_string=svg, font_files=fonts, skip_system_fonts=True)
    image = Image.open(io.BytesIO(png)).convert("RGB")
    for quality in (92, 89, 86, 82, 78, 72, 64):
        encoded = io.BytesIO()
        image.save(encoded, "WEBP", quality=quality, method=5)
        if encoded.tell() <= image.width * image.height * BYTES_PER_PIXEL:
            break
    target.write_bytes(encoded.getvalue())
