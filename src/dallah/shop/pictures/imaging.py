"""Decoding an untrusted picture and encoding our sizes of it.

These functions run in a capped process (see `validation`), so this module imports no Django.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from typing import IO

from PIL import AvifImagePlugin, Image, ImageCms, ImageOps, UnidentifiedImageError

from dallah.shop.pictures.imaging_calls import MAX_PIXELS, BadPicture, Encoded

EDGES = (160, 400, 800, 1600)  # the longer side of each size
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")
_STRIP_PIXELS = 1_000_000

# Our own limit is lower, and has a message for the merchant.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
AvifImagePlugin.DEFAULT_MAX_THREADS = 1  # each thread's stack would count against the cap


def read_dimensions(file: IO[bytes]) -> tuple[int, int]:
    """Check the format and the dimensions from the header alone, which is quick."""
    with _naming_problems():
        return _open(file).size


def make_sizes(file: IO[bytes]) -> list[Encoded]:
    """Return upright sRGB WebP files with no metadata, smallest first. Nothing is enlarged."""
    with _naming_problems():
        image = _decode_reduced(file)
        ImageOps.exif_transpose(image, in_place=True)
    image.info.clear()
    sizes: dict[int, Encoded] = {}
    for edge in reversed(EDGES):
        image.thumbnail((edge, edge), Image.Resampling.LANCZOS)
        if image.width not in sizes:
            webp = BytesIO()
            image.save(webp, "WEBP", quality=82, method=2)
            sizes[image.width] = (image.width, image.height, webp.getvalue())
    return sorted(sizes.values())


@contextmanager
def _naming_problems() -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError:
        raise BadPicture("too_many_pixels") from None
    except (UnidentifiedImageError, ValueError, SyntaxError):
        raise BadPicture("unreadable") from None
    except (OSError, RuntimeError) as error:
        # The C decoders report a lack of memory in the same words as they report damage.
        cut_short = "truncated" in str(error).lower()
        raise BadPicture("unreadable" if cut_short else "over_cap") from None


def _open(file: IO[bytes]) -> Image.Image:
    image = Image.open(file, formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise BadPicture("too_many_pixels")
    return image


def _decode_reduced(file: IO[bytes]) -> Image.Image:
    """Return the picture in sRGB, shrunk by a whole factor to no less than our largest size.

    It is converted in strips, because a second copy of a large picture would not fit in the cap.
    """
    image = _open(file)
    image.draft("RGB", (EDGES[-1], EDGES[-1]))  # JPEG can skip detail while decoding
    image.load()
    width, height = image.size
    factor = max(1, max(width, height) // EDGES[-1])
    mode = "RGBA" if image.has_transparency_data else "RGB"
    to_srgb = _colour_transform(image, mode)
    reduced = Image.new(mode, (-(-width // factor), -(-height // factor)))
    rows = max(1, _STRIP_PIXELS // width // factor) * factor
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height)))
        if to_srgb:
            strip = to_srgb.apply(strip)
        elif strip.mode.startswith("I"):  # 16-bit grey, which a conversion would clip to white
            strip = strip.point(lambda value: value / 257)
        reduced.paste(strip.convert(mode).reduce(factor), (0, top // factor))
    reduced.getexif().update(image.getexif())
    return reduced


def _colour_transform(image: Image.Image, mode: str) -> ImageCms.ImageCmsTransform | None:
    if profile := image.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError, OSError):  # a profile that does not fit is ignored
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.buildTransform(BytesIO(profile), srgb, image.mode, mode)
    return None
