"""/proc/PID/status. Its switch counts are one thread's, never the whole process's."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.proc.files import folder_of, parsed


class Status(NamedTuple):
    process: int  # differs from the id that was asked for, if that is a thread's
    voluntary_switches: int | None
    forced_switches: int | None
    cpus_allowed: int | None


def parse(data: bytes) -> Status:
    def value(name: bytes) -> bytes | None:
        start = data.find(b"\n%s:" % name)
        return None if start < 0 else data[start + len(name) + 2 :].partition(b"\n")[0]

    voluntary, forced = value(b"voluntary_ctxt_switches"), value(b"nonvoluntary_ctxt_switches")
    mask = value(b"Cpus_allowed")
    return Status(
        int(value(b"Tgid") or b""),
        int(voluntary) if voluntary else None,
        int(forced) if forced else None,
        int(mask.replace(b",", b""), 16).bit_count() if mask else None,
    )


def read(root: Path, pid: int, tid: int | None = None) -> Status | None:
    return parsed(f"{folder_of(root, pid, tid)}/status", parse)
