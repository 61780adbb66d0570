"""Threads that stay a while for the next job, since a new one must open SQLite afresh.

`ThreadPoolExecutor` will not do: its threads never retire, and a stuck one holds up the exit.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue

from django.db import connection

IDLE_SECONDS = 20

_Inbox = SimpleQueue[Callable[[], None] | None]


class Threads:
    """For one thread to hand work to."""

    def __init__(self) -> None:
        self._closed = False
        self._idle: deque[tuple[float, _Inbox]] = deque()  # with since when, the longest first

    def start(self, work: Callable[[], None]) -> None:
        if self._idle:
            _since, inbox = self._idle.pop()
        else:
            inbox = _Inbox()
            threading.Thread(target=self._serve, args=[inbox], daemon=True).start()
        inbox.put(work)

    def retire(self, idle_seconds: float = IDLE_SECONDS) -> None:
        while self._idle and time.monotonic() - self._idle[0][0] >= idle_seconds:
            self._idle.popleft()[1].put(None)

    def close(self) -> None:
        self._closed = True
        self.retire(idle_seconds=0)

    def _serve(self, inbox: _Inbox) -> None:
        try:
            while work := inbox.get():
                work()
                self._idle.append((time.monotonic(), inbox))
                if self._closed:
                    return
        finally:
            connection.close()
