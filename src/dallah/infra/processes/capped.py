"""Runs a function on an untrusted file in a child process, with capped memory and time.

A small picture or workbook can unpack to gigabytes, and no check of its header rules that out. Each
cap admits one child at a time on a server, so simultaneous uploads cannot add up.

This module is also the child's program. It imports little, so that the child starts quickly.
"""

import fcntl
import os
import pickle
import resource
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedRandom
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple, TypeVar

T = TypeVar("T")


class Cap(NamedTuple):
    name: str
    megabytes: int
    cpu_seconds: int


# An idle shop takes 170 MB, so both of these fit beside it on a server with 512 MB.
WHOLE_FILE = Cap("whole-file", megabytes=256, cpu_seconds=300)
# For a quick look during a request, which should not wait for a large import to be read.
HEADER = Cap("header", megabytes=48, cpu_seconds=3)

LARGEST_REPLY = 64 * 2**20  # the parent has no cap, so bulky results go in a scratch file
# On a full CPU, requests get three times a child's share, and the child still ends in good time.
NICENESS = 5
_OUT_OF_MEMORY = 75  # the child's exit status
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 240  # for a child that waits for a busy CPU


class OverCap(Exception):
    """The work needed more memory or time than the cap allows, or crashed the decoder."""


class ServerOutOfMemory(OverCap):
    """The kernel ended the child within its cap, because the server as a whole had run out."""


class CapBusy(Exception):
    """Another file held the cap for as long as the caller was willing to wait."""


def scratch_file() -> IO[bytes]:
    """Return a nameless file in the data folder. On many servers /tmp is kept in memory."""
    return TemporaryFile(dir=_run_folder())


def run_capped(
    work: Callable[[], T],
    *,
    cap: Cap = WHOLE_FILE,
    wait_seconds: float | None = None,
    with_django: bool = False,
) -> T:
    """Return what `work` returns in a child process, or raise what it raises.

    `work` is pickled, so it is a `partial` of a module's function. Scratch files in it, or in its
    result, are shared with the child instead of being copied. `with_django` lets the child import
    models and use the active language. The child must not use the database.
    """
    language = _active_language() if with_django else None
    files: dict[int, IO[bytes]] = {}
    with scratch_file() as request, scratch_file() as reply:
        pickle.dump((tuple(cap), language), request)
        _Pickler(request, files).dump(work)
        request.seek(0)
        with _turn(cap, wait_seconds) as lock:
            try:
                # The child inherits the lock, so it stays held even if this process is killed.
                status = subprocess.run(  # noqa: S603
                    [sys.executable, "-P", "-m", __name__],
                    stdin=request,
                    stdout=reply,
                    pass_fds=[lock, *files],
                    timeout=cap.cpu_seconds + _GRACE_SECONDS,
                    check=False,
                ).returncode
            except subprocess.TimeoutExpired:
                raise OverCap("The work took too long.") from None
        if status == -signal.SIGKILL:
            raise ServerOutOfMemory("The server had no memory left for the work.")
        was_killed = status < 0 and -status not in _STOP_SIGNALS
        if was_killed or status == _OUT_OF_MEMORY or reply.seek(0, os.SEEK_END) > LARGEST_REPLY:
            raise OverCap(f"The work passed the cap of {cap.megabytes} MB or {cap.cpu_seconds} s.")
        if status:
            raise ChildProcessError(f"The capped process ended with status {status}; see the log.")
        reply.seek(0)
        result: T
        result, error = _Unpickler(reply, files).load()
    if error:
        raise error
    return result


def lower_priority(pid: int) -> None:
    """Make a CPU-heavy process yield to requests. It must hold no lock of the database."""
    with suppress(OSError):
        os.setpriority(os.PRIO_PROCESS, pid, os.getpriority(os.PRIO_PROCESS, pid) + NICENESS)


def _run_folder() -> Path:
    # Slow to import, and only the parent needs it.
    from dallah.infra.filesystem.data_folder import run_path

    return run_path("")


def _active_language() -> str:
    from django.utils.translation import get_language

    return get_language() or "en"


@contextmanager
def _turn(cap: Cap, wait_seconds: float | None) -> Iterator[int]:
    lock = os.open(_run_folder() / f"cap-{cap.name}.lock", os.O_RDONLY | os.O_CREAT, 0o644)
    asked_at = time.monotonic()
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if wait_seconds is not None and time.monotonic() - asked_at >= wait_seconds:
                raise CapBusy
            time.sleep(0.01)
        yield lock
    finally:
        os.close(lock)


class _Pickler(pickle.Pickler):
    """Writes an open file as its descriptor, and collects those files in `files`."""

    def __init__(self, target: IO[bytes], files: dict[int, IO[bytes]]) -> None:
        super().__init__(target)
        self._files = files

    def persistent_id(self, value: Any) -> int | None:
        if not isinstance(value, BufferedRandom):
            return None
        value.flush()
        self._files[value.fileno()] = value
        return value.fileno()


class _Unpickler(pickle.Unpickler):
    def __init__(self, source: IO[bytes], files: dict[int, IO[bytes]]) -> None:
        super().__init__(source)
        self._files = files

    def persistent_load(self, descriptor: int) -> IO[bytes]:
        if descriptor not in self._files:
            self._files[descriptor] = os.fdopen(descriptor, "r+b")
        return self._files[descriptor]


def _apply_cap(cap: Cap) -> None:
    lower_priority(os.getpid())
    # Stop signals are ignored, because a shop that is stopping finishes its jobs first.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for kind, limits in (
        (resource.RLIMIT_DATA, (cap.megabytes * 2**20,) * 2),
        (resource.RLIMIT_CPU, (cap.cpu_seconds, cap.cpu_seconds + 5)),  # SIGXCPU before SIGKILL
        (resource.RLIMIT_CORE, (0, 0)),
    ):
        with suppress(ValueError):  # the operator's own limit is lower already
            resource.setrlimit(kind, limits)
    with suppress(OSError):  # if the server runs out all the same, Linux ends this process first
        Path("/proc/self/oom_score_adj").write_text("1000")


def _answer(request: IO[bytes], reply: IO[bytes]) -> None:
    cap, language = pickle.load(request)  # noqa: S301
    _apply_cap(Cap(*cap))
    if language:
        import django
        from django.utils import translation

        django.setup()
        translation.activate(language)
    files: dict[int, IO[bytes]] = {}
    work = _Unpickler(request, files).load()
    outcome: tuple[object, Exception | None]
    try:
        outcome = work(), None
    except MemoryError:
        raise
    except Exception as error:
        frames = "".join(traceback.format_tb(error.__traceback__))
        error.add_note(f"In the capped process:\n{frames}")
        outcome = None, error
    for file in files.values():
        file.flush()
    _Pickler(reply, files).dump(outcome)
    reply.flush()


if __name__ == "__main__":
    try:
        _answer(sys.stdin.buffer, sys.stdout.buffer)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    os._exit(0)  # freeing millions of objects one by one would only take time
