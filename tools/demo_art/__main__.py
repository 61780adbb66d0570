"""Redraw every demo picture, or only those named on the command line."""

import argparse
import tempfile
from pathlib import Path

from .render import PICTURES, unpack_fonts, write_webp
from .scenes import all_scenes


def main() -> None:
    scenes = all_scenes()
    parser = argparse.ArgumentParser(prog="python -m tools.demo_art", description=__doc__)
    parser.add_argument("names", nargs="*", help="picture names, without .webp")
    names = parser.parse_args().names or list(scenes)
    if unknown := sorted(set(names) - set(scenes)):
        parser.error(f"no such picture: {', '.join(unknown)}")
    PICTURES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        fonts = unpack_fonts(Path(folder))
        for name in names:
            write_webp(scenes[name](), fonts, PICTURES / f"{name}.webp")


if __name__ == "__main__":
    main()
