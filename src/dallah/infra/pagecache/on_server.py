"""The store of one server: purges in shared memory, and pages passed on through spool files."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from zlib import crc32

from dallah.infra.data_folder import run_path
from dallah.infra.pagecache.pages import Page, Stamp
from dallah.infra.pagecache.store import Line, Turn
from dallah.infra.pagecache.versions import Versions

SPOOL_FILES = 256  # each holds the last page rendered among those whose keys hash to it
LARGEST_SPOOLED = 256 * 1024
RENDER_WAIT_SECONDS = 5


class ServerStore:
    def __init__(self) -> None:
        self._versions = Versions()

    def is_fresh(self, page: Page) -> bool:
        epoch, clock = page.stamp
        return not epoch and self._versions.unchanged_since(clock, page.slots)

    @contextmanager
    def turn(self, key: str) -> Iterator[Turn]:
        with _locked_file(key) as file:
            page = _read(file, key)
            if page and not (page.expires > time.time() and self.is_fresh(page)):
                page = None
            yield Turn(page, Stamp("", self._versions.clock()), partial(_write, file))

    def purge(self, lines: Sequence[Line]) -> None:
        for line in lines:
            self._versions.bump_once(line.keys, line.id, line.mark)


def empty_spool() -> None:
    shutil.rmtree(run_path("pages"), ignore_errors=True)


@contextmanager
def _locked_file(key: str) -> Iterator[int | None]:
    path = run_path("pages") / str(crc32(key.encode()) % SPOOL_FILES)
    try:
        path.parent.mkdir(exist_ok=True)
        file = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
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
        with suppress(OSError):
            return Page.from_bytes(os.pread(file, os.fstat(file).st_size, 0), key)
    return None


def _write(file: int | None, page: Page) -> None:
    if file is not None and page.size <= LARGEST_SPOOLED:
        with suppress(OSError):  # on a full disk, other processes render for themselves
            os.ftruncate(file, 0)
            os.pwrite(file, page.to_bytes(), 0)
