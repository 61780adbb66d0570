"""Stored pages: in each process's memory, and in a spool through which processes share them."""

import fcntl
import marshal
import os
import shutil
import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple
from zlib import crc32

from dallah.infra.data_folder import run_path

SPOOL_FILES = 256
LARGEST_SPOOLED = 256 * 1024
RENDER_WAIT_SECONDS = 5


class Page(NamedTuple):
    key: str
    clock: int
    slots: tuple[int, ...]
    expires: float
    etag: str
    headers: list[tuple[str, str]]
    body: bytes
    gzipped: bytes

    @property
    def size(self) -> int:
        overhead = 2048  # headers and Python's own bookkeeping
        return len(self.body) + len(self.gzipped) + len(self.key) + 40 * len(self.slots) + overhead


class Memory:
    """The most recently used pages that fit in `capacity` bytes."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.used = 0
        self._pages: OrderedDict[str, Page] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> Page | None:
        with self._lock:
            page = self._pages.get(key)
            if page is not None:
                self._pages.move_to_end(key)
            return page

    def put(self, page: Page) -> None:
        with self._lock:
            if old := self._pages.pop(page.key, None):
                self.used -= old.size
            if page.size > self.capacity // 4:
                return
            self._pages[page.key] = page
            self.used += page.size
            while self.used > self.capacity:
                self.used -= self._pages.popitem(last=False)[1].size


class SpoolFile:
    """Holds the last page rendered among those whose keys hash to it. `None` is no file."""

    def __init__(self, file: int | None) -> None:
        self._file = file

    def read(self, key: str) -> Page | None:
        if self._file is None:
            return None
        try:
            content = os.pread(self._file, os.fstat(self._file).st_size, 0)
            page = Page(*marshal.loads(content))  # noqa: S302 (only this server writes here)
        except (EOFError, ValueError, TypeError, OSError):  # empty, or cut short by a crash
            return None
        return page if page.key == key else None

    def write(self, page: Page) -> None:
        if self._file is not None and page.size <= LARGEST_SPOOLED:
            with suppress(OSError):  # on a full disk, other processes render for themselves
                os.ftruncate(self._file, 0)
                os.pwrite(self._file, marshal.dumps(tuple(page)), 0)


@contextmanager
def turn_to_render(key: str) -> Iterator[SpoolFile]:
    """Wait while another thread or process renders `key`, but not for ever."""
    path = run_path("pages") / str(crc32(key.encode()) % SPOOL_FILES)
    try:
        path.parent.mkdir(exist_ok=True)
        file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError:
        file = None
    try:
        yield SpoolFile(file if file is not None and _lock(file) else None)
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


def empty_spool() -> None:
    shutil.rmtree(run_path("pages"), ignore_errors=True)
