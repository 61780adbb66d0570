"""A thread pool whose idle threads wait briefly for more work, and then end.

`ThreadPoolExecutor` does not fit: its threads never end, and a stuck one blocks the exit.
"""

import threading
import time
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue

from django.db import connection

IDLE_SECONDS = 20

_Inbox = SimpleQueue[Callable[[], None] | None]


class ThreadPool:
    """The pool. Only one thread may call its methods."""

    def __init__(self) -> None:
        self._closed = False
        # Each with the time it became idle, oldest first.
        self._idle: deque[tuple[float, _Inbox]] = deque()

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
