"""A fixed array of integers that all processes of one server share, through a mapped file."""

import fcntl
import mmap
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from dallah.infra.data_folder import run_path


class SharedTable:
    """Read `slots` freely; hold `locked()` to read and then write."""

    def __init__(self, name: str, size: int) -> None:
        self._file = os.open(run_path(name), os.O_RDWR | os.O_CREAT, 0o600)
        self._threads = threading.Lock()
        with self.locked():
            # Real zeros, not a hole: storing into a hole on a full disk kills the process.
            while (have := os.fstat(self._file).st_size) < size * 8:
                os.pwrite(self._file, bytes(size * 8 - have), have)
        self.slots = memoryview(mmap.mmap(self._file, size * 8)).cast("q")

    @contextmanager
    def locked(self) -> Iterator[None]:
        # lockf, unlike flock, also separates processes that inherited the file by a fork.
        with self._threads:
            fcntl.lockf(self._file, fcntl.LOCK_EX)
            try:
                yield
            finally:
                fcntl.lockf(self._file, fcntl.LOCK_UN)


_opening = threading.Lock()
_opened = cache(SharedTable)


def shared_table(name: str, size: int) -> SharedTable:
    """This process's one handle on the table: a second would not share its thread lock."""
    with _opening:
        return _opened(name, size)
