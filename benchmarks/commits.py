"""Another commit of Dallah, installed apart, for a benchmark to run beside this checkout."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers.system import run

HERE = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dallah-benchmarks"


class Checkout(NamedTuple):
    name: str
    folder: Path
    python: str

    @property
    def dallah(self) -> list[str]:
        return [self.python, "-m", "dallah"]

    def run_module(self, *arguments: object, cwd: Path, env: dict[str, str]) -> str:
        """Run one of its own benchmarks' modules, such as the one that fills a shop."""
        env = env | {"PYTHONPATH": str(self.folder)}
        return run(self.python, "-m", *arguments, cwd=cwd, env=env)


def checkout_of(commit: str = "") -> Checkout:
    """Return this checkout, or that commit with the versions of libraries that it pinned."""
    if not commit:
        return Checkout("Now", HERE, sys.executable)
    name = run("git", "rev-parse", "--short", f"{commit}^{{commit}}", cwd=HERE)
    folder = CACHE / name
    python = folder / ".venv/bin/python"
    if not (folder / "installed").exists():
        print(f"Installing {name} in {folder}", file=sys.stderr, flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        run("git", "archive", "--output", folder / "source.tar", name, cwd=HERE)
        run("tar", "xf", "source.tar", cwd=folder)
        run(sys.executable, "-m", "venv", folder / ".venv")
        run(python, "-m", "pip", "install", "-c", "constraints.txt", "-e", ".[test]", cwd=folder)
        (folder / "installed").touch()
    return Checkout(name, folder, str(python))
