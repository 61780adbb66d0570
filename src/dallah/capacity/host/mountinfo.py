"""/proc/PID/mountinfo: what is mounted where."""

import re
from pathlib import Path
from typing import NamedTuple

from dallah.capacity.host.files import LIVE, process_folder, read_text


class Mount(NamedTuple):
    source_folder: str  # the folder of the file system that shows at `point`
    point: str
    kind: str
    options: frozenset[str]


def read_mounts(root: Path = LIVE, pid: int | None = None) -> list[Mount]:
    return parse_mounts(read_text(root, f"{process_folder(pid)}/mountinfo") or "")


def parse_mounts(text: str) -> list[Mount]:
    mounts = []
    for line in text.split("\n"):
        # Any number of optional fields come before the dash, and options may hold spaces.
        before, _, after = line.partition(" - ")
        fields, tail = before.split(), after.split(" ", 2)
        if len(fields) >= 6 and len(tail) == 3:
            options = frozenset(tail[2].strip().split(","))
            mounts.append(Mount(_unescape(fields[3]), _unescape(fields[4]), tail[0], options))
    return mounts


def _unescape(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), path)
