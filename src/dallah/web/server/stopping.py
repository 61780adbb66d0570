"""Stops a web process promptly, at whatever moment the signal comes.

Left to Granian, a signal is lost if it comes between the fork and the start of serving. And a
connection that has sent nothing, as a browser opens in advance, is waited for. Either way the stop
would last until the main process kills the web process.
"""

import os
import signal
import threading
import time
from collections.abc import Callable

from dallah.web.wsgi.stalled_connections import close_unused_connections

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
FIRST_REQUEST_SECONDS = 1  # that a connection made just before the stop has, to begin its request


def hold_signals_in_forks() -> None:
    """Make each later fork begin with the stop signals blocked, so that they wait for it."""
    masks = threading.local()

    def block() -> None:
        masks.before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)

    def restore() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, masks.before)

    os.register_at_fork(before=block, after_in_parent=restore)


def stop_on_signal(port: int, has_served: Callable[[], bool]) -> None:
    """Wait for a stop signal in a thread. Every thread of the process must have them blocked."""

    def wait() -> None:
        number = signal.sigwait(STOP_SIGNALS)
        begin_draining = signal.getsignal(number)  # Granian's handler, once it is serving
        if not (has_served() and callable(begin_draining)):
            os._exit(0)
        begin_draining(number, None)
        while True:
            time.sleep(FIRST_REQUEST_SECONDS)
            close_unused_connections(port)

    threading.Thread(target=wait, name="stop-signal", daemon=True).start()
