"""Measures the CPU time and added memory of some processes, and stops work that runs too long."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from benchmarks.peers.processes import cpu_seconds, family

LOOK_EVERY = 0.05  # seconds


class Meter:
    """`roots` returns the processes to measure, with their descendants.

    Memory is the most that their own pages grew by, without files that they map.
    """

    def __init__(
        self, roots: Callable[[], list[int]], limit: float, stop: Callable[[], None]
    ) -> None:
        self._roots, self._limit, self._stop = roots, limit, stop
        self._ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch)
        self.seconds = self.megabytes = 0.0
        self.was_stopped = False

    def __enter__(self) -> "Meter":
        pids = self._pids()
        self._memory_before, self._cpu_before = _megabytes(pids), cpu_seconds(pids)
        self._watcher.start()
        return self

    def __exit__(self, *error: object) -> bool:
        self._ended.set()
        self._watcher.join()
        if not self.was_stopped:
            self.look()
        return self.was_stopped  # stopping the work makes it fail

    def look(self) -> None:
        pids = self._pids()
        self.seconds = max(self.seconds, cpu_seconds(pids) - self._cpu_before)
        self.megabytes = max(self.megabytes, _megabytes(pids) - self._memory_before)

    def _pids(self) -> list[int]:
        return [pid for root in self._roots() for pid in family(root)]

    def _watch(self) -> None:
        while not self._ended.wait(LOOK_EVERY):
            self.look()
            if self.seconds > self._limit:
                self.was_stopped = True
                self._stop()
                return


def _megabytes(pids: list[int]) -> float:
    total = 0
    for pid in pids:
        with suppress(OSError):
            total += sum(
                map(int, re.findall(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
            )
    return total / 1024
