"""/proc/PID/status. Its count of switches is one thread's, never the whole process's."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.proc.files import folder_of, parsed


class Status(NamedTuple):
    process: int  # differs from the id that was asked for, if that is a thread's
    voluntary_switches: int | None


def parse(data: bytes) -> Status:
    def value(name: bytes) -> bytes | None:
        start = data.find(b"\n%s:" % name)
        return None if start < 0 else data[start + len(name) + 2 :].partition(b"\n")[0]

    voluntary = value(b"voluntary_ctxt_switches")
    return Status(int(value(b"Tgid") or b""), int(voluntary) if voluntary else None)


def read(root: Path, pid: int, tid: int | None = None) -> Status | None:
    return parsed(f"{folder_of(root, pid, tid)}/status", parse)
