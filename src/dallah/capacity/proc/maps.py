"""/proc/PID/maps: which file lies at which addresses."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.proc.files import folder_of, parsed


class Mapping(NamedTuple):
    start: int
    end: int
    path: str  # empty for anonymous memory


def parse(data: bytes) -> list[Mapping]:
    found = []
    for line in data.splitlines():
        span, *fields = line.split(maxsplit=5)
        start, end = span.split(b"-")
        path = fields[4].decode(errors="replace") if len(fields) > 4 else ""
        found.append(Mapping(int(start, 16), int(end, 16), path))
    return found


def read(root: Path, pid: int) -> list[Mapping] | None:
    return parsed(f"{folder_of(root, pid)}/maps", parse)
