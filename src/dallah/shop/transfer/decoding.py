"""A file's bytes as text, in whichever encoding a spreadsheet saved them."""

import codecs
import re
from collections.abc import Iterator

from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput
from dallah.shop.transfer.limits import MAX_BYTES, too_large

_PIECE = 2**20
_MARKS = (  # UTF-32's mark starts with UTF-16's, so it comes first
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
)
_ARCHIVES = (b"\x1f\x8b", b"Rar!\x1a", b"7z\xbc\xaf", b"PK\x03\x04", b"PK\x05\x06")
_MARKUP = re.compile(rb"\s*<(\?xml|!doctype|html|table|meta|head)", re.IGNORECASE)
_ARABIC_WORD = re.compile(r"\b[\u0621-\u064a]{2,}\b")
_MIXED_WORD = re.compile(r"[A-Za-z][\u0621-\u0652]|[\u0621-\u0652][A-Za-z]")


def decode(content: bytes) -> str:
    return as_utf8(content).decode()


def as_utf8(content: bytes) -> bytes:
    """The text, with every line ending as a line feed.

    It stays bytes because one emoji would make a `str` take four for every character.
    """
    if len(content) > MAX_BYTES:
        raise too_large()
    _refuse_other_kinds(content)
    encoding = _encoding(content)
    pieces = []
    for piece in _pieces(content, encoding, "strict"):
        pieces += [] if encoding == "utf-8" else [piece.encode()]
    text = content if encoding == "utf-8" else b"".join(pieces)
    del pieces
    while text.startswith(codecs.BOM_UTF8 * 2):
        text = text[3:].lstrip(codecs.BOM_UTF8)
    text = text.removeprefix(codecs.BOM_UTF8).rstrip(b"\0\x1a")
    if b"\0" in text:
        raise BadInput(_("This is not a text file. Save it as “CSV UTF-8”."))
    if _MARKUP.match(text):
        raise BadInput(_("This is a web page or XML. Open it in Excel and save it as XLSX."))
    # A program that writes CRLF to a Windows text file ends its lines with CR CR LF.
    for ending in (b"\r\r\n", b"\r\n", b"\r"):
        text = text.replace(ending, b"\n")
    return text


def archive_refusal() -> BadInput:
    return BadInput(_("This is a compressed archive. Unpack it, and import the file inside."))


def _refuse_other_kinds(content: bytes) -> None:
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise BadInput(_("The workbook has a password. Save a copy without one."))
        raise BadInput(_("This is an old Excel file (XLS). Open it and save it as XLSX."))
    if content.startswith(b"%PDF"):
        raise BadInput(_("This is a PDF. Import the spreadsheet that it was made from."))
    if content.startswith(_ARCHIVES):
        raise archive_refusal()


def _pieces(content: bytes, encoding: str, errors: str) -> Iterator[str]:
    decoder, line = codecs.getincrementaldecoder(encoding)(errors), 1
    for start in range(0, len(content), _PIECE):
        try:
            piece = decoder.decode(content[start : start + _PIECE], start + _PIECE >= len(content))
        except UnicodeDecodeError as error:
            line += error.object[: error.start].count(b"\n")
            raise BadInput(
                _("The text is damaged on line %(line)s. Save the file again as “CSV UTF-8”.")
                % {"line": line}
            ) from None
        line += piece.count("\n")
        yield piece


def _encoding(content: bytes) -> str:
    for marks, encoding in _MARKS:
        if content.startswith(marks):
            return encoding
    # In UTF-16 the high byte of each Latin or Arabic character is 0 or 6.
    for high, encoding in ((content[1:200:2], "utf-16-le"), (content[0:200:2], "utf-16-be")):
        if high.count(0) + high.count(6) > len(high) / 2:
            return encoding
    broken = wide = 0
    for piece in _pieces(content, "utf-8", "replace"):
        broken += piece.count("\ufffd")
        wide += len(piece) - len(piece.encode("ascii", "ignore"))
    # UTF-8 with a few bad bytes is damaged. Another encoding would garble all the rest.
    if wide >= 2 * broken or broken == content.count("\ufffd".encode()):
        return "utf-8"
    # Western accents, read as Windows-1256, put Arabic letters inside Latin words.
    as_arabic = content[:_PIECE].decode("cp1256")
    western = _MIXED_WORD.search(as_arabic) and not _ARABIC_WORD.search(as_arabic)
    return "cp1252" if western else "cp1256"
