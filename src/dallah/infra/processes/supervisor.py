"""Supervises a server's child processes: restarts those that die, and leaves no orphans."""

import logging
import os
import signal
import subprocess
import threading
import time

from dallah.infra.processes.forking import TERMINAL_SIGNALS, ForkedProcess

log = logging.getLogger(__name__)

PARENT = "_DALLAH_PARENT"  # in the environment of the processes that `serve` starts


def adopt_children() -> None:
    os.environ[PARENT] = str(os.getpid())


def stop_with_parent() -> None:
    """If `serve` started this process and is then killed, shut down gracefully too."""
    parent = int(os.environ.get(PARENT, 0))

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os.kill(os.getpid(), signal.SIGTERM)

    if parent:
        threading.Thread(target=watch, name="parent-watch", daemon=True).start()


class SupervisedProcess:
    """A command that is started again whenever it dies."""

    def __init__(self, name: str, command: list[str]) -> None:
        self._name = name
        self._command = command
        self._stopping = threading.Event()
        self._forked: ForkedProcess | None = None
        self._thread = threading.Thread(target=self._keep_alive, name=name, daemon=True)

    def start(self, first: ForkedProcess | None = None) -> None:
        """Start the command, or adopt `first` and start the command only when that dies.

        Restarts never fork, since that is unsafe once there are threads.
        """
        self._forked = first
        self._thread.start()

    def ask_to_stop(self) -> None:
        self._stopping.set()

    def wait(self, seconds: float | None = None) -> None:
        if self._thread.is_alive():
            self._thread.join(seconds)

    def _keep_alive(self) -> None:
        # The child inherits this mask, so only the parent gets the terminal's signals.
        signal.pthread_sigmask(signal.SIG_BLOCK, TERMINAL_SIGNALS)
        while self._forked or not self._stopping.is_set():
            process = self._forked or subprocess.Popen(self._command, stdin=subprocess.DEVNULL)  # noqa: S603
            self._forked = None
            while process.poll() is None:
                if self._stopping.wait(0.2):
                    process.terminate()
                    process.wait()
            if not self._stopping.wait(1):
                log.error("The %s exited (%s); starting it again.", self._name, process.returncode)
