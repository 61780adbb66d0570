"""/proc/PID/task/TID/schedstat: one thread's time on a CPU, and in the queue for one."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.proc.files import folder_of, parsed


class Schedstat(NamedTuple):
    running_ns: int
    queued_ns: int  # includes time spent throttled by a quota
    slices: int  # how often it was given a CPU


def parse(data: bytes) -> Schedstat:
    running, queued, slices = map(int, data.split())
    if not (running or slices):
        raise ValueError("a kernel that does not count prints zeros")
    return Schedstat(running, queued, slices)


def read(root: Path, pid: int, tid: int) -> Schedstat | None:
    return parsed(f"{folder_of(root, pid, tid)}/schedstat", parse)
