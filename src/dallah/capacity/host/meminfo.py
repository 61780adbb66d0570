"""/proc/meminfo."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.host.files import LIVE, read_text, whole_number


class Meminfo(NamedTuple):
    """In bytes."""

    total: int | None
    available: int | None


def read_meminfo(root: Path = LIVE) -> Meminfo:
    return parse_meminfo(read_text(root, "/proc/meminfo") or "")


def parse_meminfo(text: str) -> Meminfo:
    sizes = {}
    for line in text.splitlines():
        words = line.replace(":", " ").split()
        if len(words) == 3 and words[2] == "kB" and (size := whole_number(words[1])) is not None:
            sizes[words[0]] = size * 1024
    return Meminfo(
        sizes.get("MemTotal") or None,  # lxcfs has printed 0
        sizes.get("MemAvailable"),
    )
