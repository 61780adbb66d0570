"""Runs a program whose children leave its process group, as Patroni's PostgreSQL does.

Run as a script, it adopts them all. When the program ends, or at the signal `ENDING`, it ends
them as a crash of their machine would. It imports nothing of ours, so that it starts at once.
"""

import ctypes
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

ENDING = signal.SIGUSR2
PATIENCE_SECONDS = 3
_PR_SET_CHILD_SUBREAPER = 36


def _end_everything() -> None:
    """PostgreSQL is ended by SIGQUIT, so that it frees its shared memory."""
    gently = True
    while left := psutil.Process().children(recursive=True):
        for process in left:
            with suppress(psutil.NoSuchProcess):
                is_postgres = gently and process.name() == "postgres"
                process.send_signal(signal.SIGQUIT if is_postgres else signal.SIGKILL)
                process.resume()
        # A grandchild is ours to wait for only once its parent has gone.
        psutil.wait_procs(psutil.Process().children(), PATIENCE_SECONDS if gently else 0.1)
        gently = False


def _mind(command: list[str]) -> int:
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    awaited = {ENDING, signal.SIGCHLD, signal.SIGTERM}
    signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    program = subprocess.Popen(  # noqa: S603
        command,
        preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_SETMASK, ()),
    )
    while program.poll() is None and (number := signal.sigwait(awaited)) != ENDING:
        if number == signal.SIGTERM:
            program.terminate()
        for child in psutil.Process().children():
            # Patroni takes a PostgreSQL that nobody has waited for as still running.
            if child.pid != program.pid:
                with suppress(psutil.TimeoutExpired):
                    child.wait(0)
    program.kill()
    status = program.wait()
    _end_everything()
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(_mind(sys.argv[1:]))
