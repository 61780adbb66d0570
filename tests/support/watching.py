"""Running a program under a real `dallah watch`."""

import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PROGRAMS = Path(__file__).parent.parent / "capacity/watch/programs"
DALLAH = [sys.executable, "-m", "dallah"]


def line_of(file, mark):
    """The number of the line that ends in the comment `mark`."""
    lines = Path(file).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if re.search(rf"(#|//) {mark}$", line)]
    return number


def program(folder, name, source):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source))
    return path


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Watched:
    def __init__(self, folder, command, options, environment):
        self.folder = folder
        with (folder / "stdout").open("w") as stdout, (folder / "stderr").open("w") as stderr:
            self.process = subprocess.Popen(
                [*DALLAH, "watch", "--report", "report.json", *options, "--", *map(str, command)],
                cwd=folder,
                env={**os.environ, **environment},
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

    @property
    def stdout(self):
        return (self.folder / "stdout").read_text()

    @property
    def stderr(self):
        return (self.folder / "stderr").read_text()

    def finish(self, stdin=b""):
        self.process.communicate(stdin, timeout=120)
        self.status = self.process.returncode
        self.report = json.loads((self.folder / "report.json").read_text())
        self.blocks = self.report["blocks"]
        assert self.report["probe_failures"] == 0
        return self

    def places(self):
        return [(block["file"], block["line"]) for block in self.blocks]


@contextmanager
def watching(folder, *command, options=(), **environment):
    watched = Watched(folder, command, options, environment)
    try:
        yield watched
    finally:
        with suppress(ProcessLookupError):
            os.killpg(watched.process.pid, signal.SIGKILL)
        watched.process.stdin.close()
        watched.process.wait()


def watch(folder, *command, stdin=b"", **more):
    with watching(folder, *command, **more) as watched:
        return watched.finish(stdin)
