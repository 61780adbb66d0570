"""Runs Typst in a child process that exits shortly after the last invoice.

Typst never frees about 30 MB in a process that has made a PDF. With a child process, consecutive
invoices share one 50 ms start-up, and an idle shop uses no memory for it.
"""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from dallah.infra.processes.capped import lower_priority

LINGER_SECONDS = 5
LONGEST_SECONDS = 120
_PROGRAM = Path(__file__).with_name("typesetting.py")


class TypesettingFailed(Exception):
    pass


class Typesetter:
    def __init__(self, linger_seconds: float = LINGER_SECONDS) -> None:
        self._linger_seconds = linger_seconds
        self._turn = threading.Lock()
        self._dismissal: threading.Timer | None = None
        self.process: subprocess.Popen[bytes] | None = None

    def pdf(self, document: dict[str, Any], timestamp: int) -> bytes:
        request = json.dumps([json.dumps(document), timestamp]).encode() + b"\n"
        with self._turn:
            if self._dismissal:
                self._dismissal.cancel()
            try:
                # Retry once, since only a request reveals that the process has been killed.
                content = self._ask(request) or self._ask(request)
            finally:
                self._dismissal = _later(self._linger_seconds, self.dismiss)
        if not content.startswith(b"%PDF"):
            raise TypesettingFailed(content.decode(errors="replace") or "Typst's process died.")
        return content

    def dismiss(self) -> None:
        with self._turn:
            self._end()

    def forget(self) -> None:
        """Drop the child process after a fork, since the parent still uses it."""
        self._turn, self._dismissal, self.process = threading.Lock(), None, None

    def _ask(self, request: bytes) -> bytes:
        """Send a request and return the reply, which is empty if the process has died."""
        process = self.process = self.process or _start()
        deadline, content = _later(LONGEST_SECONDS, process.kill), b""
        try:
            with suppress(BrokenPipeError):
                if process.stdin and process.stdout:
                    process.stdin.write(request)
                    process.stdin.flush()
                    length = int(process.stdout.readline() or 0)
                    content = read if len(read := process.stdout.read(length)) == length else b""
        finally:
            deadline.cancel()
            if not content:
                self._end()
        return content

    def _end(self) -> None:
        if process := self.process:
            self.process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def _start() -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(  # noqa: S603
        [sys.executable, "-P", _PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    lower_priority(process.pid)
    return process


def _later(seconds: float, work: Any) -> threading.Timer:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()
    return timer
