"""A real cgroup of the test's own, on cgroup v1 or v2. Making one takes root.

with cgroup(cpus=0.5, memory=200 * 2**20) as group:
    subprocess.Popen(group.command([sys.executable, "-c", "..."]))

On leaving, whatever still runs in the group is killed and the group is removed.
"""

import os
import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

PERIOD_US = 100_000


class Cgroup:
    def __init__(self, folders):
        self.folders = folders  # by controller; on v2 they are all the same folder

    def command(self, arguments):
        """`arguments` as a command that joins the group first, and keeps its pid."""
        joins = "".join(f"echo $$ >'{folder}/cgroup.procs' && " for folder in self.distinct())
        return ["sh", "-c", f'{joins}exec "$@"', "sh", *map(str, arguments)]

    def add(self, pid):
        for folder in self.distinct():
            (folder / "cgroup.procs").write_text(str(pid))

    def distinct(self):
        return sorted(set(self.folders.values()))


@contextmanager
def cgroup(*, cpus=None, memory=None, parent=None):
    """`cpus` is a quota in cores, `memory` a limit in bytes, and `parent` another `Cgroup`."""
    name = f"dallah-test-{uuid4().hex[:12]}"
    above = parent.folders if parent else _homes()
    group = Cgroup({controller: folder / name for controller, folder in above.items()})
    try:
        for controller, folder in above.items():
            if _is_v2(folder):
                (folder / "cgroup.subtree_control").write_text(f"+{controller}")
            group.folders[controller].mkdir(exist_ok=True)
        if cpus is not None:
            _limit_cpu(group.folders["cpu"], round(cpus * PERIOD_US))
        if memory is not None:
            folder = group.folders["memory"]
            limit = "memory.max" if _is_v2(folder) else "memory.limit_in_bytes"
            (folder / limit).write_text(str(memory))
        yield group
    finally:
        for folder in group.distinct():
            _remove(folder)


def _limit_cpu(folder, quota_us):
    if _is_v2(folder):
        (folder / "cpu.max").write_text(f"{quota_us} {PERIOD_US}")
    else:
        (folder / "cpu.cfs_period_us").write_text(str(PERIOD_US))
        (folder / "cpu.cfs_quota_us").write_text(str(quota_us))


def _is_v2(folder):
    return (folder / "cgroup.controllers").exists()


def _homes():
    """Where to make groups: below our own on v1; at the top on v2, where ours has processes."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    own = {name: path for _, names, path in lines for name in names.split(",")}
    homes = {}
    for line in Path("/proc/self/mounts").read_text().splitlines():
        _, point, kind, options, *_ = line.split()
        if kind == "cgroup":
            for controller in {"cpu", "cpuacct", "memory"} & set(options.split(",")):
                below = Path(point + own[controller])
                homes[controller] = below if below.is_dir() else Path(point)
        elif kind == "cgroup2":
            offered = Path(point, "cgroup.controllers").read_text().split()
            homes |= dict.fromkeys({"cpu", "memory"} & set(offered), Path(point))
    assert {"cpu", "memory"} <= set(homes), "these tests need the cpu and memory cgroups mounted"
    return homes


def _remove(folder):
    deadline = time.monotonic() + 20
    while folder.exists():
        for pid in (folder / "cgroup.procs").read_text().split():
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)
        try:
            folder.rmdir()
        except OSError:  # busy until the last process has gone
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
