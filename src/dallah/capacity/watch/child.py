"""Running the command so that signals and its exit pass through as if `watch` were not there."""

import os
import resource
import select
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

from dallah.capacity.errors import UsageError
from dallah.capacity.redact import printable

PASSED_ON = ("HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "ALRM")


class Child:
    """It shares our process group, so Ctrl-C reaches it directly and must not be sent twice.

    Nothing tells a signal to the group from one to us alone. So an idle witness sits in the group
    too, and a signal is passed on only if the witness did not die of it.
    """

    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._received: list[int] = []
        self._woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda _got, _frame: None)
        for name in PASSED_ON:
            number = signal.Signals[f"SIG{name}"]
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup's choice is inherited
                signal.signal(number, lambda got, _frame: self._received.append(got))
        try:
            self._process = subprocess.Popen(command, env=environment, close_fds=False)  # noqa: S603
        except OSError as error:
            raise UsageError(
                f"Cannot run {printable(command[0])} ({error.strerror}); "
                "give the command after `--`, as you would type it."
            ) from error
        self._witness = _start_witness()

    def wait(self, seconds: float) -> int | None:
        """Passes on the signals that come. Returns the status once the command has ended."""
        if select.select([self._woken], [], [], seconds)[0]:
            os.read(self._woken, 4096)
        if self._received:
            witness, self._witness = self._witness, _start_witness()
            witness.communicate()
            while self._received:
                number = self._received.pop(0)
                if witness.returncode != -number or not self._shares_group():
                    self._process.send_signal(number)
        return self._process.poll()

    def close(self) -> None:
        self._witness.communicate()

    def _shares_group(self) -> bool:
        with suppress(OSError):
            return os.getpgid(self._process.pid) == os.getpgrp()
        return False


def _start_witness() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", "ulimit -c 0; read line"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={},
    )


def exit_as(status: int) -> NoReturn:
    """A negative status is a signal, and a shell or a supervisor should see that same death."""
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # SIGKILL has no handler to remove
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status if status >= 0 else 128 - status)
