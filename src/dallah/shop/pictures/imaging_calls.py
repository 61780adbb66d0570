"""What a server passes to the capped process that runs `imaging`, and what it gets back.

Naming `imaging`'s own functions would load Pillow, 4 MB, into processes that never call it.
"""

from importlib import import_module
from typing import IO

MAX_PIXELS = 52_000_000  # a 50-megapixel phone camera fits

Encoded = tuple[int, int, bytes]  # width, height, WebP file


class BadPicture(Exception):
    """The picture cannot be decoded. The one argument is a value of `Picture.Problem`."""


def call_imaging(function: str, file: IO[bytes]) -> object:
    return getattr(import_module("dallah.shop.pictures.imaging"), function)(file)
