"""A file's bytes as text, in whichever encoding a spreadsheet saved them."""

import codecs
import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import filterfalse
from typing import IO

_PIECE = 2**20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp1256", "cp1252"]
_ASCII_WORDS = re.compile(rb"[\t-\r -@][\t-\r -~]*[\t-\r -@]")
_LINE_END = re.compile(r"\r\r?\n|\r")  # CRLF written to a Windows text file becomes CR CR LF


def decode(content: bytes) -> str:
    text = BytesIO()
    copy_as_utf8(BytesIO(content), text)
    return text.getvalue().decode()


def copy_as_utf8(source: IO[bytes], target: IO[bytes]) -> None:
    """Copy the text a piece at a time, with every line ending as a line feed."""
    encoding, pending = _detect_encoding(source), ""
    for piece in codecs.iterdecode(_pieces(source), encoding, errors="replace"):
        text = pending + piece
        # Whether these last characters are padding, or half a line ending, depends on the next.
        settled = text.rstrip("\r\0\x1a")
        pending = text[len(settled) :][-_PIECE:]
        target.write(_LINE_END.sub("\n", settled).encode())
    if "\r" in pending:
        target.write(b"\n")


def _detect_encoding(source: IO[bytes]) -> str:
    import chardet  # it takes 30 MB, and most processes never read a file

    # ASCII says nothing of the encoding, and English headers would outvote a few Arabic words.
    piece = next(filterfalse(bytes.isascii, _pieces(source)), None) or next(_pieces(source), b"")
    sample = _ASCII_WORDS.sub(b" ", piece.removesuffix(b"\x1a"))
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def _pieces(source: IO[bytes]) -> Iterator[bytes]:
    source.seek(0)
    return iter(partial(source.read, _PIECE), b"")
