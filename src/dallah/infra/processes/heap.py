"""Tunes garbage collection, and makes glibc, if it is the C library, return freed memory."""

import ctypes
import gc
import sys
import threading
import time
from collections.abc import Callable

TRIM_EVERY_SECONDS = 10
YOUNG_OBJECTS = 10_000  # more than a request makes, so most end without a collection
_M_ARENA_MAX = -8


def collect_less_often() -> None:
    """By default, loading the shop would spend a quarter of its time looking for garbage."""
    gc.set_threshold(YOUNG_OBJECTS)


def share_one_heap() -> None:
    """Limit glibc to one arena. Call it before any thread starts, or each gets its own."""
    if mallopt := _glibc("mallopt"):
        mallopt(_M_ARENA_MAX, 1)


def trim_heap() -> None:
    if trim := _glibc("malloc_trim"):
        trim(0)


def keep_trimming() -> None:
    """Trim the heap periodically, since glibc keeps the memory that a picture or PDF frees."""

    def run() -> None:
        before = 0
        while True:
            time.sleep(TRIM_EVERY_SECONDS)
            threads = len(sys._current_exceptions())
            if threads < before:  # ended threads leave their database connections in cycles
                gc.collect()
            before = threads
            trim_heap()

    threading.Thread(target=run, name="heap-trim", daemon=True).start()


def _glibc(name: str) -> Callable[..., int] | None:
    library = ctypes.CDLL(None)
    return getattr(library, name) if hasattr(library, "gnu_get_libc_version") else None
