"""The page store for one server.

Purges are in shared memory, and processes pass rendered pages to each other through spool files.
"""

import fcntl
import os
import shutil
import struct
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from isal.isal_zlib import crc32

from dallah.infra.filesystem.data_folder import run_path
from dallah.infra.pagecache.pages import Page, Stamp
from dallah.infra.pagecache.store import PurgeEntry, RenderTurn, Stamped
from dallah.infra.pagecache.versions import Versions

SPOOL_FILES = 256  # each holds the last page rendered among those whose keys hash to it
LARGEST_SPOOLED = 256 * 1024
RENDER_WAIT_SECONDS = 5
# A spool file's header: the key's checksum, then the page's length and checksum. Files are
# overwritten and never truncated, because ext4 flushes a truncated file to the disk.
_LABEL = struct.Struct("<III")


class LocalStore:
    def __init__(self) -> None:
        self._versions = Versions()
        self._spool = str(run_path("pages"))

    def now(self) -> Stamp:
        return Stamp("", self._versions.clock())

    def is_fresh(self, page: Stamped) -> bool:
        epoch, clock = page.stamp
        return not epoch and self._versions.unchanged_since(clock, page.slots)

    @contextmanager
    def turn(self, key: str) -> Iterator[RenderTurn]:
        with _locked_file(self._spool, crc32(key.encode()) % SPOOL_FILES) as file:
            page = _read(file, key)
            if page and not (page.expires > time.time() and self.is_fresh(page)):
                page = None
            yield RenderTurn(page, self.now(), partial(_write, file))

    def purge(self, lines: Sequence[PurgeEntry]) -> None:
        for line in lines:
            self._versions.bump_once(line.keys, line.id, line.mark)


class SoleProcessStore(LocalStore):
    """For a server with one web process, which has nobody to pass its pages to."""

    def __init__(self) -> None:
        super().__init__()
        self._locks = [threading.Lock() for _ in range(SPOOL_FILES)]

    @contextmanager
    def turn(self, key: str) -> Iterator[RenderTurn]:
        lock = self._locks[hash(key) % SPOOL_FILES]
        is_held = lock.acquire(timeout=RENDER_WAIT_SECONDS)
        try:
            yield RenderTurn(None, self.now(), lambda _page: None)
        finally:
            if is_held:
                lock.release()


def empty_spool() -> None:
    shutil.rmtree(run_path("pages"), ignore_errors=True)


@contextmanager
def _locked_file(folder: str, number: int) -> Iterator[int | None]:
    opened = partial(os.open, f"{folder}/{number}", os.O_RDWR | os.O_CREAT, 0o600)
    try:
        try:
            file = opened()
        except FileNotFoundError:
            Path(folder).mkdir(exist_ok=True)
            file = opened()
    except OSError:
        file = None
    try:
        yield file if file is not None and _lock(file) else None
    finally:
        if file is not None:
            os.close(file)


def _lock(file: int) -> bool:
    deadline = time.monotonic() + RENDER_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.002)
        else:
            return True
    return False


def _read(file: int | None, key: str) -> Page | None:
    if file is not None:
        with suppress(OSError, struct.error):
            whose, length, checksum = _LABEL.unpack(os.pread(file, _LABEL.size, 0))
            if whose == crc32(key.encode()) and length <= 2 * LARGEST_SPOOLED:
                content = os.pread(file, length, _LABEL.size)
                return Page.from_bytes(content, key) if crc32(content) == checksum else None
    return None


def _write(file: int | None, page: Page) -> None:
    if file is not None and page.size <= LARGEST_SPOOLED:
        content = page.to_bytes()
        label = _LABEL.pack(crc32(page.key.encode()), len(content), crc32(content))
        with suppress(OSError):  # on a full disk, other processes render the page themselves
            os.pwrite(file, label + content, 0)
