"""Compresses text in pieces that join into one gzip file with no further compression.

Joined gzip files would be simpler, but many HTTP clients read only the first of them.
"""

import struct
import zlib
from typing import IO, NamedTuple

from isal.isal_zlib import crc32_combine

_GZIP_HEADER = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
_LAST_BLOCK = b"\x03\0"
_ALL_BITS = 0xFFFFFFFF


class Piece(NamedTuple):
    deflated: bytes
    crc: int
    length: int


class PieceWriter:
    def __init__(self) -> None:
        self._compressor = zlib.compressobj(3, wbits=-zlib.MAX_WBITS)
        self._deflated, self._crc, self._length = bytearray(), 0, 0

    def write(self, text: str) -> None:
        data = text.encode()
        self._deflated += self._compressor.compress(data)
        self._crc, self._length = zlib.crc32(data, self._crc), self._length + len(data)

    def finish(self) -> Piece:
        """End on a whole byte, without marking a block as the last."""
        self._deflated += self._compressor.flush(zlib.Z_SYNC_FLUSH)
        return Piece(bytes(self._deflated), self._crc, self._length)


class GzipJoiner:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._crc = file, 0
        self.length = 0  # of the text
        file.write(_GZIP_HEADER)

    def add_text(self, text: str) -> None:
        writer = PieceWriter()
        writer.write(text)
        self.add(writer.finish())

    def add(self, piece: Piece) -> None:
        self._file.write(piece.deflated)
        self._crc = crc32_combine(self._crc, piece.crc, piece.length)
        self.length += piece.length

    def finish(self) -> None:
        self._file.write(_LAST_BLOCK + struct.pack("<II", self._crc, self.length & _ALL_BITS))
