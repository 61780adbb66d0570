"""Tunes garbage collection, and makes glibc, if it is the C library, return freed memory."""

import ctypes
import gc
import threading
import time
from collections.abc import Callable
from itertools import count

TRIM_EVERY_SECONDS = 10
COLLECT_EVERY_TRIMS = 6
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
        for turn in count(1):
            time.sleep(TRIM_EVERY_SECONDS)
            # A steady load seldom sets off a full collection, so old cycles would pile up.
            if turn % COLLECT_EVERY_TRIMS == 0:
                gc.collect()
            trim_heap()

    threading.Thread(target=run, name="heap-trim", daemon=True).start()


def _glibc(name: str) -> Callable[..., int] | None:
    library = ctypes.CDLL(None)
    return getattr(library, name) if hasattr(library, "gnu_get_libc_version") else None
