"""Tells workbooks from text, and refuses by name the files that are neither."""

import re
from typing import IO

from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ARCHIVES = (b"\x1f\x8b", b"Rar!\x1a", b"7z\xbc\xaf", b"PK\x05\x06")
_MARKUP = re.compile(rb"\s*<(\?xml|!doctype|html|table|meta|head)", re.IGNORECASE)
# JPEG, PNG, GIF, TIFF, WebP, and the container of HEIC, AVIF and a phone's videos.
_PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP|\0.{3}ftyp", re.DOTALL
)
_HEAD_BYTES = 2**20


def is_workbook(file: IO[bytes]) -> bool:
    return _head(file, 4) in (_ZIP, _XLS)


def is_xls(file: IO[bytes]) -> bool:
    """True for Excel's old format. An XLSX workbook with a password has it too, and is refused."""
    head = _head(file)
    if head.startswith(_XLS) and "EncryptedPackage".encode("utf-16-le") in head:
        raise password_refusal()
    return head.startswith(_XLS)


def check_is_text(source: IO[bytes], text: IO[bytes]) -> None:
    """Refuse a file that cannot be CSV. `text` is what `source` became when it was decoded."""
    if _head(source, 4) == b"%PDF":
        raise BadInput(_("This is a PDF. Import the spreadsheet that it was made from."))
    if _head(source, 5).startswith(_ARCHIVES):
        raise archive_refusal()
    if _PICTURE.match(_head(source, 12)):
        raise BadInput(
            _(
                "This is a picture or a video. Import a spreadsheet: XLSX, XLS, ODS or CSV. "
                "To add a picture to a product, open that product's page."
            )
        )
    if b"\0" in _head(text):
        raise BadInput(_("This is not a spreadsheet. Import an XLSX, XLS, ODS or CSV file."))
    if _MARKUP.match(_head(text, 1000)):
        raise BadInput(_("This is a web page or XML. Open it in Excel and save it as XLSX."))


def archive_refusal() -> BadInput:
    return BadInput(_("This is a compressed archive. Unpack it, and import the file inside."))


def password_refusal() -> BadInput:
    return BadInput(_("The workbook has a password. Save a copy without one."))


def _head(file: IO[bytes], size: int = _HEAD_BYTES) -> bytes:
    file.seek(0)
    return file.read(size)
