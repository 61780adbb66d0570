"""Runs a function in a forked process, which shares the memory of the code already loaded."""

import atexit
import ctypes
import os
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

# The terminal's signals must reach only the parent, which stops its children itself.
TERMINAL_SIGNALS = {signal.SIGINT, signal.SIGHUP}


class ForkedProcess:
    """A child, known by its id, with the subset of `subprocess.Popen` that supervising needs."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.returncode: int | None = None

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self) -> int | None:
        return self._reap(0)

    def terminate(self) -> None:
        self._send(signal.SIGTERM)

    def kill(self) -> None:
        self._send(signal.SIGKILL)

    def _send(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def _reap(self, options: int) -> int | None:
        if self.returncode is None:
            try:
                ended, status = os.waitpid(self.pid, options)
            except ChildProcessError:  # it had ended, and been reaped, before its id was given
                self.returncode = 1
            else:
                self.returncode = os.waitstatus_to_exitcode(status) if ended else None
        return self.returncode


def fork(work: Callable[[], None], command: list[str]) -> ForkedProcess:
    """Run `work` in a child that `ps` shows as `command`. Call it before any thread starts."""
    sys.stdout.flush()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {*TERMINAL_SIGNALS, signal.SIGTERM})
    if not (pid := os.fork()):
        _run(work, command)
    signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return ForkedProcess(pid)


def show_as(command: list[str]) -> None:
    """Set the command line that `ps` shows. It can be no longer than it was."""
    with suppress(OSError):
        fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
        start, end = map(int, fields[45:47])
        words = list(command)
        while words and len(os.fsencode(" ".join(words))) >= end - start:
            del words[0]
        ctypes.memmove(start, os.fsencode("\0".join(words)).ljust(end - start, b"\0"), end - start)


def _run(work: Callable[[], None], command: list[str]) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)  # the parent's handler would stop nothing
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
        show_as(command)
        work()
        status = 0
    except Exception:
        traceback.print_exc()
    finally:
        try:
            atexit._run_exitfuncs()  # closes the pool, and sends the last traces
        finally:
            os._exit(status)  # never return into the parent's call stack
