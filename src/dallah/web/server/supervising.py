"""What the main process does once it has forked: it greets the operator, and watches its children.

A fork shares memory until it writes to it, and the parent is left holding the original of each page
that all its children have written. With one web process that is a tenth of the shop's memory. So
there the main process replaces itself with this module's program, which loads nothing of the shop.
With several, it stays as it is, and Granian replaces a dead one by forking again.
"""

import json
import logging
import os
import re
import signal
import socket
import sys
import threading
import time
from typing import NamedTuple, NoReturn

from dallah.infra.processes.forking import TERMINAL_SIGNALS, ForkedProcess, show_as
from dallah.infra.processes.supervisor import SupervisedProcess

log = logging.getLogger("dallah.server")

DRAIN_SECONDS = 25
WORKER_COMMAND = [sys.executable, "-P", "-m", "dallah", "worker", "--quiet"]
SIGNALS = {*TERMINAL_SIGNALS, signal.SIGTERM}
POLL_SECONDS = 0.1
SHORTEST_LIFE_SECONDS = 6  # of a replacement; one that dies sooner would only do so again
_HANDED_OVER = "_DALLAH_HANDED_OVER"  # not an argument, since the greeting may hold a secret link
_RESTARTED = "_DALLAH_RESTARTED"


class Duties(NamedTuple):
    address: str
    port: int
    greeting: str
    runs_jobs: bool
    worker_pid: int | None  # None if it has not been forked


def begin_duties(duties: Duties, jobs: SupervisedProcess) -> None:
    if duties.runs_jobs:
        jobs.start(ForkedProcess(duties.worker_pid) if duties.worker_pid else None)
    threading.Thread(target=_greet, args=[duties], daemon=True).start()


def hand_over(duties: Duties, web_pid: int) -> NoReturn:
    """Become the small program. Every thread must have `SIGNALS` blocked, so that none is lost."""
    sys.stdout.flush()
    environment = os.environ | {_HANDED_OVER: json.dumps([duties, web_pid])}
    os.execve(sys.executable, [sys.executable, "-P", "-m", __name__, *sys.orig_argv], environment)  # noqa: S606


def reword_exit(record: logging.LogRecord) -> bool:
    """A log filter. Granian calls a web process a worker, which here means the job worker."""
    if exited := re.fullmatch(r"Unexpected exit from worker-(\d+)", record.getMessage()):
        record.msg, record.args = "Web process %s exited; starting it again.", (exited[1],)
    return True


def _greet(duties: Duties) -> None:
    """Print the greeting once the server accepts connections."""
    while True:
        try:
            socket.create_connection((duties.address, duties.port), timeout=1).close()
        except OSError:
            time.sleep(0.05)
        else:
            print(duties.greeting, flush=True)
            return


class _ShopFormat(logging.Formatter):
    """Loads the shop's log format only if there is ever something to say."""

    def format(self, record: logging.LogRecord) -> str:
        from dallah.infra.settings import settings
        from dallah.infra.telemetry.logs import JsonLines, TextLines

        return (JsonLines if settings().log_format == "json" else TextLines)().format(record)


def _supervise(duties: Duties, web: ForkedProcess, command: list[str]) -> int:
    """Return the exit status. If the web process dies, run `command`, the original one, again."""
    began, stops = time.monotonic(), list[int]()
    was_restarted = os.environ.pop(_RESTARTED, "")
    # `nohup` has the hang-up ignored. Granian has given the other two a handler, so they are not.
    handled = [number for number in SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    for number in handled:
        signal.signal(number, lambda received, _: stops.append(received))
    signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
    jobs = SupervisedProcess("job worker", WORKER_COMMAND)
    begin_duties(duties, jobs)
    while web.poll() is None and not stops:
        time.sleep(POLL_SECONDS)
    _stop(web)
    jobs.ask_to_stop()
    is_crash_loop = was_restarted and time.monotonic() - began < SHORTEST_LIFE_SECONDS
    if not stops and not is_crash_loop:
        log.error("The web process exited (%s); starting the shop again.", web.returncode)
        jobs.wait(1)  # a long job may end beside the new worker
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
        if not stops:
            again = [*command, "--port", str(duties.port)]
            os.execve(sys.executable, [sys.executable, *again[1:]], os.environ | {_RESTARTED: "1"})  # noqa: S606
    if not stops:
        log.error("The web process exited (%s) again, so the shop stops.", web.returncode)
    status = 0 if stops else 1
    jobs.wait()
    return status


def _stop(web: ForkedProcess) -> None:
    web.terminate()
    deadline = time.monotonic() + DRAIN_SECONDS
    while web.poll() is None and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS / 5)
    web.kill()
    web.wait()


def main() -> int:
    command = sys.argv[1:]
    show_as(command)
    handler = logging.StreamHandler()
    handler.setFormatter(_ShopFormat())
    logging.basicConfig(handlers=[handler])
    duties, web_pid = json.loads(os.environ.pop(_HANDED_OVER))
    return _supervise(Duties(*duties), ForkedProcess(web_pid), command)


if __name__ == "__main__":
    sys.exit(main())
