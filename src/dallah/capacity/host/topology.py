"""/sys/devices/system/cpu: sockets, cores, hardware threads and caches."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from dallah.capacity.host.affinity import read_online
from dallah.capacity.host.cpuinfo import read_cpuinfo
from dallah.capacity.host.files import LIVE, list_folder, read_line, read_number

_CPUS = "/sys/devices/system/cpu"


class Cache(NamedTuple):
    level: int
    kind: str  # data, instruction or unified
    size_bytes: int  # of one
    instances: int


class Topology(NamedTuple):
    model: str | None
    sockets: int | None
    cores: int | None
    threads: int | None
    caches: list[Cache]


def read_topology(root: Path = LIVE) -> Topology:
    cpuinfo = read_cpuinfo(root)
    cpus = sorted(read_online(root) or cpuinfo)
    sockets: set[str | None] = set()
    cores: set[str | None] = set()
    for cpu in cpus:
        fields, folder = cpuinfo.get(cpu, {}), f"{_CPUS}/cpu{cpu}/topology"
        socket = read_line(root, f"{folder}/physical_package_id") or fields.get("physical id")
        core = read_line(root, f"{folder}/core_id") or fields.get("core id")
        sockets.add(socket)
        # Ids repeat across sockets, and on ARM across clusters; lists of siblings do not.
        siblings = read_line(root, f"{folder}/thread_siblings_list")
        cores.add(siblings or (core and f"{socket}/{core}"))
    model = next((f["model name"] for f in cpuinfo.values() if "model name" in f), None)
    return Topology(model, _count(sockets), _count(cores), len(cpus) or None, _caches(root, cpus))


def _count(names: set[str | None]) -> int | None:
    return len(names) if names and None not in names else None


def _caches(root: Path, cpus: list[int]) -> list[Cache]:
    distinct = set()
    for cpu in cpus:
        for index in list_folder(root, f"{_CPUS}/cpu{cpu}/cache"):
            folder = f"{_CPUS}/cpu{cpu}/cache/{index}"
            level = read_number(root, f"{folder}/level")
            kind = (read_line(root, f"{folder}/type") or "").lower()
            size = re.fullmatch(r"([0-9]{1,9})([KM])", read_line(root, f"{folder}/size") or "")
            if level and size and kind in ("data", "instruction", "unified"):
                sharers = read_line(root, f"{folder}/shared_cpu_list") or str(cpu)
                size_bytes = int(size[1]) * (1024 if size[2] == "K" else 1024**2)
                distinct.add((level, kind, size_bytes, sharers))
    alike = Counter(cache[:3] for cache in distinct)
    return sorted(Cache(*cache, count) for cache, count in alike.items())
