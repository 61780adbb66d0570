"""Decoding an untrusted picture and encoding our sizes of it."""

import warnings
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

from django.utils.translation import gettext as _
from PIL import Image, ImageCms, ImageOps

from dallah.shop.refusal import BadInput

MAX_BYTES = 15 * 1024 * 1024
MAX_PIXELS = 52_000_000  # a 50-megapixel phone camera fits
EDGES = (160, 400, 800, 1600)  # the longer side of each size
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")

# Our own limit is lower, and has a message for the merchant.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


class Size(NamedTuple):
    width: int
    height: int
    webp: bytes


def open_picture(content: bytes) -> Image.Image:
    """Check size, format and dimensions from the header alone, which is quick."""
    if len(content) > MAX_BYTES:
        raise BadInput(
            _("The picture is larger than %(most)s MB. Save a smaller copy and try again.")
            % {"most": MAX_BYTES // 2**20}
        )
    try:
        image = Image.open(BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except (OSError, ValueError, SyntaxError):
        raise _unreadable() from None
    if image.width * image.height > MAX_PIXELS:
        raise _too_many_pixels()
    return image


def make_sizes(content: bytes) -> list[Size]:
    """Upright sRGB WebP files with no metadata, smallest first. Nothing is enlarged."""
    image = open_picture(content)
    try:
        image.draft("RGB", (EDGES[-1], EDGES[-1]))  # JPEG can skip detail while decoding
        image = _in_srgb(ImageOps.exif_transpose(image))
    except (OSError, ValueError, SyntaxError):
        raise _unreadable() from None
    image.info.clear()
    sizes: dict[int, Size] = {}
    for edge in reversed(EDGES):
        image.thumbnail((edge, edge), Image.Resampling.LANCZOS)
        if image.width not in sizes:
            webp = BytesIO()
            image.save(webp, "WEBP", quality=82, method=2)
            sizes[image.width] = Size(image.width, image.height, webp.getvalue())
    return sorted(sizes.values())


def _in_srgb(image: Image.Image) -> Image.Image:
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if profile := image.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError, OSError):  # a profile that does not fit is ignored
            source, srgb = BytesIO(profile), ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, source, srgb, outputMode=mode) or image
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        image = image.point(lambda value: value / 257)
    return image.convert(mode)


def _too_many_pixels() -> BadInput:
    return BadInput(
        _("The picture has more than %(most)s megapixels. Save a smaller copy and try again.")
        % {"most": MAX_PIXELS // 10**6}
    )


def _unreadable() -> BadInput:
    return BadInput(_("The file is damaged or is not a picture. Save it as JPEG, PNG or WebP."))
