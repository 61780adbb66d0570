"""/proc/pressure/*: microseconds in which some task, or every task, was stalled."""

from pathlib import Path
from typing import Literal, NamedTuple

from dallah.capacity.proc.files import parsed


class Pressure(NamedTuple):
    some_us: int
    full_us: int | None


def parse(data: bytes) -> Pressure:
    totals = {line[:4]: int(line.rpartition(b"total=")[2]) for line in data.splitlines()}
    return Pressure(totals[b"some"], totals.get(b"full"))


def read(root: Path, resource: Literal["cpu", "io", "memory"]) -> Pressure | None:
    return parsed(f"{root}/proc/pressure/{resource}", parse)
