"""A file's bytes as text, in whichever encoding a spreadsheet saved them."""

import codecs
import re

from django.utils.translation import gettext as _

from dallah.shop.refusal import BadInput

MAX_BYTES = 50 * 1024 * 1024

_SAMPLE = 1_000_000
_MARKS = (  # UTF-32's mark starts with UTF-16's, so it comes first
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # XLSX, ODS and Numbers; XLS
_ARABIC_WORD = re.compile(r"\b[\u0621-\u064a]{2,}\b")
_MIXED_WORD = re.compile(r"[A-Za-z][\u0621-\u0652]|[\u0621-\u0652][A-Za-z]")


def decode(content: bytes) -> str:
    """The text, with every line ending as a line feed."""
    if len(content) > MAX_BYTES:
        raise BadInput(
            _("The file is larger than %(most)s MB. Split it into smaller files.")
            % {"most": MAX_BYTES // 2**20}
        )
    if content.startswith(_WORKBOOKS):
        raise BadInput(
            _("This is an XLSX workbook or a similar file. Save it as “CSV UTF-8” and import that.")
        )
    encoding = _encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise BadInput(
            _("The text is damaged on line %(line)s. Save the file again as “CSV UTF-8”.")
            % {"line": line}
        ) from None
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        raise BadInput(_("This is not a text file. Save it as “CSV UTF-8”."))
    # A program that writes CRLF to a Windows text file ends its lines with CR CR LF.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def _encoding(content: bytes) -> str:
    for marks, encoding in _MARKS:
        if content.startswith(marks):
            return encoding
    # In UTF-16 the high byte of each Latin or Arabic character is 0 or 6.
    for high, encoding in ((content[1:200:2], "utf-16-le"), (content[0:200:2], "utf-16-be")):
        if high.count(0) + high.count(6) > len(high) / 2:
            return encoding
    as_utf8 = content.decode("utf-8", "replace")
    broken = as_utf8.count("\ufffd")
    sound = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - broken
    # UTF-8 with a few bad bytes is damaged. Another encoding would garble all the rest.
    if sound >= broken or broken == content.count("\ufffd".encode()):
        return "utf-8"
    # Western accents, read as Windows-1256, put Arabic letters inside Latin words.
    as_arabic = content[:_SAMPLE].decode("cp1256")
    western = _MIXED_WORD.search(as_arabic) and not _ARABIC_WORD.search(as_arabic)
    return "cp1252" if western else "cp1256"
