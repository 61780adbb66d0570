"""/proc/loadavg: threads in state R plus state D, averaged over the last minute."""

from pathlib import Path

from dallah.capacity.proc.files import parsed


def parse(data: bytes) -> float:
    return float(data.split()[0])


def read(root: Path) -> float | None:
    return parsed(f"{root}/proc/loadavg", parse)
