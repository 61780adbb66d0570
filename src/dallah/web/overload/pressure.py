"""Whether this process is overloaded, and what it still has room for.

The sign is a queue that is both long and slow, and stays so. A burst, a few slow requests or a
few dozen clients in a tight loop are none of that, and are all served.
"""

import logging
import threading
import time
from collections.abc import Callable
from enum import Enum

log = logging.getLogger(__name__)

LONG_QUEUE = 100  # requests
SLOW_QUEUE_SECONDS = 0.1
STANDING_SECONDS = 0.5
REVIEW_SECONDS = 1.0
RELIEVED_BELOW = 0.2  # the share refused since the last review
LOG_EVERY_SECONDS = 60


class Rank(Enum):
    """Under overload: the longest queue, in seconds, and the share of threads it is let into."""

    SEARCH = (0.02, 0.25)
    PAGE = (0.04, 0.4)
    CART = (0.07, 0.6)


class Pressure:
    def __init__(self, threads: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.threads, self._clock = threads, clock
        self._lock = threading.Lock()
        self.is_overloaded = False
        self.crowded = threading.Event()  # tells the probe that the queue is worth measuring
        self._inside = self._asked = self._refused = 0
        self._waited = self._review_at = self._log_at = 0.0
        self._probe_left: float | None = None
        self._queue_since: float | None = None

    def enter(self, rank: Rank | None) -> bool:
        """Whether to serve a request, which must then `leave`. One with no rank always enters."""
        with self._lock:
            if self.is_overloaded and rank and not self._has_room(rank):
                return False
            self._inside += 1
            if self._inside > 1 and not self.crowded.is_set():
                self.crowded.set()
            return True

    def leave(self) -> None:
        with self._lock:
            self._inside -= 1

    def probe_left(self) -> None:
        with self._lock:
            self._probe_left = self._clock()

    def probe_arrived(self, ahead: int) -> None:
        """`ahead` requests were taken from the queue while the probe was in it."""
        with self._lock:
            now = self._clock()
            left = now if self._probe_left is None else self._probe_left
            self._waited, self._probe_left = now - left, None
            if ahead < LONG_QUEUE or self._waited < SLOW_QUEUE_SECONDS:
                self._queue_since = None
                self._review(now)
            elif self._queue_since is None:  # one slow probe may only have met a pause
                self._queue_since = left
            elif now - self._queue_since >= STANDING_SECONDS:
                self._overload(now)

    def probe_lost(self) -> None:
        """Without a measure of the queue, nothing is refused."""
        with self._lock:
            self.is_overloaded, self._probe_left, self._queue_since = False, None, None

    @property
    def is_calm(self) -> bool:
        return not self.is_overloaded and self._queue_since is None

    def _has_room(self, rank: Rank) -> bool:
        seconds, share = rank.value
        waiting = 0 if self._probe_left is None else self._clock() - self._probe_left
        room = max(self._waited, waiting) < seconds and self._inside < share * self.threads
        self._asked += 1
        self._refused += not room
        return room

    def _overload(self, now: float) -> None:
        if now >= self._log_at:
            self._log_at = now + LOG_EVERY_SECONDS
            log.warning("Overloaded: some requests get 503. `dallah doctor` says what is full.")
        self.is_overloaded, self._review_at = True, now + REVIEW_SECONDS

    def _review(self, now: float) -> None:
        if self.is_overloaded and now >= self._review_at:
            self.is_overloaded = self._refused > RELIEVED_BELOW * self._asked
            self._asked = self._refused = 0
            self._review_at = now + REVIEW_SECONDS
