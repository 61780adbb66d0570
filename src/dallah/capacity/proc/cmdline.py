"""/proc/PID/cmdline. It often holds passwords: look at it, but never keep or show it."""

from pathlib import Path

from dallah.capacity.proc.files import folder_of, parsed


def parse(data: bytes) -> list[str]:
    return data.rstrip(b"\0").decode(errors="replace").split("\0")


def read(root: Path, pid: int) -> list[str] | None:
    return parsed(f"{folder_of(root, pid)}/cmdline", parse)
