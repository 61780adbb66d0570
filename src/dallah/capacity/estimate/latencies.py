"""A table of latencies, measured on this machine where possible and typical figures otherwise."""

from pathlib import Path
from typing import NamedTuple

from dallah.capacity.columns import fitted_columns
from dallah.capacity.estimate.timings import time_disk, time_loopback, time_memory
from dallah.capacity.sizes import format_number

US, MS = 1e3, 1e6


class Latency(NamedTuple):
    name: str
    what: str
    nanoseconds: float
    measured: bool


def measure_latencies(folder: Path) -> list[Latency]:
    """Build the table, timing the disk that holds `folder`. Nothing is sent beyond loopback."""
    memory, memory_mb = time_memory()
    disk_read, disk_commit = time_disk(folder)
    rows = [
        ("l1_cache", "Read from the CPU's L1 cache", 1, None),
        ("l2_cache", "Read from its L2 cache", 4, None),
        ("memory", "Read from memory, at random", 100, memory),
        ("loopback", "Round trip over loopback", 30 * US, time_loopback()),
        ("memory_mb", "Read 1 MB from memory, in order", 100 * US, memory_mb),
        ("disk_read", "Read 4 KB from the disk", 100 * US, disk_read),
        ("disk_commit", "Write 4 KB to the disk, with fsync", 1 * MS, disk_commit),
        ("data_centre", "Round trip within a data centre", 0.5 * MS, None),
        ("mobile", "Round trip to a phone on 4G", 50 * MS, None),
        ("regions", "Round trip across regions", 80 * MS, None),
        ("continents", "Round trip across an ocean", 150 * MS, None),
    ]
    latencies = [
        Latency(name, what, round(here or usual), bool(here)) for name, what, usual, here in rows
    ]
    return sorted(latencies, key=lambda each: each.nanoseconds)


def latencies_text(latencies: list[Latency], width: int) -> str:
    rows = [
        (each.what, _duration(each.nanoseconds), "measured here" if each.measured else "typical")
        for each in latencies
    ]
    return "\n".join(["Common latencies", *fitted_columns(rows, width, right=[1])])


def _duration(nanoseconds: float) -> str:
    size, unit = (MS, "ms") if nanoseconds >= MS else (US, "µs") if nanoseconds >= US else (1, "ns")
    return f"{format_number(nanoseconds / size)} {unit}"
