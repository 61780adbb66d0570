"""A timer on one loop. It measures the lag, and reports each long gap when that is over."""

from __future__ import annotations

from _thread import RLock, get_ident, get_native_id
from time import monotonic, process_time

from . import clocks, stacks
from .camera import camera
from .charge import Seen, charge
from .episode import Episode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from .watchdog import Watchdog

QUEUE_READ_EVERY = 0.07
REPORT_EVERY = 1.0


class Heartbeat:
    def __init__(self, watchdog: Watchdog, loop: Any, base: FrameType | None) -> None:
        self.watchdog, self.loop = watchdog, loop
        self.thread, self.native_id = get_ident(), get_native_id()
        self.cpu = clocks.cpu_clock(self.native_id)
        self.film: list[Any] = []
        self.camera = camera(self.thread, self.native_id, base, self.film)
        self.developing = RLock()
        self.sleeps = watchdog.sleeps
        self.queued, self.queued_at = clocks.queued(), monotonic()
        self.lags: dict[float, int] = {}
        self.reported_at = monotonic()
        self.restart()
        self.timer = loop.call_later(watchdog.interval, self._beat)

    def restart(self, ahead: float = 0.0) -> None:
        self.episode = Episode(self._clocks(ahead))

    def stop(self) -> None:
        self.timer.cancel()
        self._close_gap()
        if self.lags:
            self._report()

    def develop(self) -> float:
        """Read the snapshots so far, in whichever thread comes first. Returns the last's time."""
        now = 0.0
        with self.developing:
            while self.film:
                now, cpu, process, collector, usage, frames, places = self.film.pop(0)
                tries, self.sleeps = usage.ru_nvcsw - self.sleeps, usage.ru_nvcsw
                episode = self.episode
                if now - episode.started >= self.watchdog.patience and now > episode.clocks[0]:
                    at = (now, cpu, process, clocks.collecting(collector, now))
                    seen = Seen(*stacks.read(frames, places), stacks.is_past_the_cause(places))
                    charge(episode, self.watchdog, self.thread, at, seen, tries)
                frames.clear()
        return now

    def _beat(self) -> None:
        watchdog = self.watchdog
        if watchdog.heartbeats.get(self.thread) is not self:
            return
        try:
            self._close_gap()
            if self.episode.started - self.reported_at >= REPORT_EVERY:
                self._report()
                watchdog.threads.note()
            self.timer = self.loop.call_later(watchdog.interval, self._beat)
        except Exception:  # better unwatched than broken
            watchdog.drop(self.thread)
            watchdog.send({"type": "failed"})

    def _close_gap(self) -> None:
        watchdog, episode, now = self.watchdog, self.episode, monotonic()
        # A stall begins somewhere between two beats, so a gap is counted from halfway.
        half = watchdog.interval / 2
        gap = now - episode.started
        if gap >= watchdog.threshold:
            with self.developing:
                self.develop()
                charge(episode, watchdog, self.thread, self._clocks(), None, 0)
                self.restart(half)
            before, self.queued, self.queued_at = self.queued, clocks.queued(), now
            found = episode.describe(watchdog.threshold, self.queued - before)
            watchdog.send({"type": "episode", "loop": self.thread, **found})
        else:
            lag = max(0.0, gap - half) * 1000
            lag = round(lag, 1 if lag < 10 else 0)
            self.lags[lag] = self.lags.get(lag, 0) + 1
            if now - self.queued_at >= QUEUE_READ_EVERY:
                self.queued, self.queued_at = clocks.queued(), now
        self.restart(half)

    def _report(self) -> None:
        lags, self.lags, self.reported_at = self.lags, {}, monotonic()
        self.watchdog.send({"type": "lag", "counts": list(lags.items())})

    def _clocks(self, ahead: float = 0.0) -> tuple[float, float, float, float]:
        collector, now = clocks.collector_sum(), monotonic()
        return now + ahead, self.cpu(), process_time(), clocks.collecting(collector, now)
