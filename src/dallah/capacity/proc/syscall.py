"""/proc/PID/syscall: the system call that a thread sleeps in. Reading it takes ptrace rights."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.proc.files import folder_of, parsed


class Syscall(NamedTuple):
    number: int | None  # differs by architecture; None while running, -1 asleep in a page fault
    arguments: tuple[int, ...]


def parse(data: bytes) -> Syscall:
    if data.startswith(b"running"):
        return Syscall(None, ())
    number, *rest = data.split()
    return Syscall(int(number), tuple(int(each, 16) for each in rest[:-2]))


def read(root: Path, pid: int, tid: int | None = None) -> Syscall | None:
    return parsed(f"{folder_of(root, pid, tid)}/syscall", parse)
