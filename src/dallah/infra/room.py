"""Refusing bulky work before it fills a disk that the shop may need."""

import shutil
from pathlib import Path

from dallah.infra.refused import Refused

LARGEST_RESERVE = 500 * 10**6


def require_room(folder: Path, size: int, work: str, fix: str = "free some space") -> None:
    """`size` bytes must fit with a twentieth of the disk, up to 500 MB, left over for orders."""
    disk = shutil.disk_usage(folder)
    needed = size + min(disk.total // 20, LARGEST_RESERVE)
    if disk.free < needed:
        raise Refused(
            "no_room",
            f"{work} needs {in_units(needed)} free in {folder}, "
            f"which has {in_units(disk.free)}; {fix}.",
        )


def in_units(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6)):
        if size >= scale:
            return f"{size / scale:,.1f} {unit}"
    return f"{size / 1000:.0f} kB"
