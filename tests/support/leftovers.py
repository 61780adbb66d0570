"""Finding the processes that a cluster has left behind."""

from contextlib import suppress
from pathlib import Path


def processes_in(folder):
    """Every process of a cluster works in its folder, or names it as the sweeper does."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            command = (process / "cmdline").read_bytes().decode(errors="replace")
            if str(folder) in f"{(process / 'cwd').readlink()} {command}":
                found.append((int(process.name), command))
    return found
