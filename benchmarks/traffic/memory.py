"""The memory of a process and all that it started."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.peers.processes import GONE, family

_FILES = ("smaps_rollup", "smaps")
_MAPPING = re.compile(r"^\S+-\S+ \S+ (\S+) (\S+ \d+)|^(Rss|Pss|Anonymous): +(\d+)", re.MULTILINE)
_ROLLED_UP = re.compile(r"^Pss_(?:Anon|Shmem): +(\d+)", re.MULTILINE)


def pss_mb(pid: int) -> float:
    """In millions of bytes, as if no other program were running.

    The kernel's own figure splits each library's pages with whoever else has it loaded, such as
    this benchmark. Here they count in full, once.
    """
    kib, of_files = 0, defaultdict[tuple[str, str], int](int)
    for each in family(pid):
        try:
            totals, maps = (Path(f"/proc/{each}/{name}").read_text() for name in _FILES)
        except GONE:  # a child has just ended
            continue
        kib += sum(map(int, _ROLLED_UP.findall(totals)))
        mapping, resident = ("", ""), 0
        for offset, file, name, size in _MAPPING.findall(maps):
            if file:
                mapping = (file, offset)
            elif name == "Rss":
                resident = int(size)
            elif name == "Anonymous":
                of_files[mapping] = max(of_files[mapping], resident - int(size))
    return (kib + sum(of_files.values())) * 1024 / 1e6


@contextmanager
def sampling(pid: int, every_seconds: float) -> Iterator[list[float]]:
    samples, done = [pss_mb(pid)], threading.Event()

    def sample() -> None:
        while not done.wait(every_seconds):
            samples.append(pss_mb(pid))

    (thread := threading.Thread(target=sample)).start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
