"""/proc/vmstat: swapping and OOM kills since boot."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.proc.files import parsed


class Vmstat(NamedTuple):
    pages_swapped_in: int | None
    pages_swapped_out: int | None
    oom_kills: int | None


def parse(data: bytes) -> Vmstat:
    words = data.split()
    rows = dict(zip(words[::2], words[1::2], strict=True))
    names = (b"pswpin", b"pswpout", b"oom_kill")
    return Vmstat(*(int(rows[name]) if name in rows else None for name in names))


def read(root: Path) -> Vmstat | None:
    return parsed(f"{root}/proc/vmstat", parse)
