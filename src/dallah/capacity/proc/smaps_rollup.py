"""/proc/PID/smaps_rollup: a process's memory, in bytes. Denied for another user's process."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.proc.files import folder_of, parsed


class Memory(NamedTuple):
    rss: int  # counts a shared page in full for every process, so never add these up
    pss: int  # divides a shared page among its users: the sum over processes is their total
    private: int  # what one more such worker would cost


def parse(data: bytes) -> Memory:
    rows = (line.split() for line in data.splitlines())
    sizes = {row[0]: int(row[1]) * 1024 for row in rows if row[-1] == b"kB"}
    return Memory(
        sizes[b"Rss:"], sizes[b"Pss:"], sizes[b"Private_Clean:"] + sizes[b"Private_Dirty:"]
    )


def read(root: Path, pid: int) -> Memory | None:
    return parsed(f"{folder_of(root, pid)}/smaps_rollup", parse)
