"""The thread that looks at a loop's stack while its heartbeat is overdue."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import sys
from _functools import partial  # type: ignore[import-not-found,attr-defined,unused-ignore]
from _thread import allocate_lock, get_ident, start_new_thread
from time import monotonic, sleep

from . import clocks, stacks
from .camera import every_thread, shoot
from .charge import LATE
from .heartbeat import Heartbeat
from .switching import Switching, putting_back

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

ALIVE_EVERY = 0.5  # during a stall; `watch` takes silence for native code that holds the GIL
STANDARD_LIBRARY = os.__file__.rpartition("/")[0]

_live: set[Watchdog] = set()


class Watchdog:
    def __init__(self, threshold: float, send: Callable[..., None]) -> None:
        self.threshold, self._send = threshold, send
        # Each wake-up costs up to 0.2 ms on a virtual machine, which sets these.
        self.interval = min(threshold / 5, 0.02)  # between beats
        self.patience = min(threshold / 2, 0.1)  # before the first look
        self.step = min(threshold / 10, 0.01)  # between looks
        self.threads = stacks.Threads()
        self.switch_interval = sys.getswitchinterval()
        self.forget()
        _live.add(self)

    def forget(self) -> None:
        self.heartbeats: dict[int, Heartbeat] = {}
        self.cameras: dict[int, Iterator[None]] = {}
        self.running = allocate_lock()
        self.announced = False
        self.sleeps = 0  # how often the watchdog's thread has gone to sleep
        self.due = monotonic()

    def drop(self, thread: int) -> Heartbeat | None:
        self.cameras.pop(thread, None)
        return self.heartbeats.pop(thread, None)

    def send(self, message: dict[str, Any], call: Callable[..., Any] | None = None) -> None:
        running = list(self.heartbeats)
        self._send({**message, "running": running, "standard_library": STANDARD_LIBRARY}, call)

    def close(self) -> None:
        _live.discard(self)
        try:
            self.loop_changed(None, None)
        finally:
            self.heartbeats, self.cameras = {}, {}

    def loop_changed(self, loop: Any, base: FrameType | None) -> None:
        """Called in a loop's own thread: with the loop as it starts, and with None as it stops."""
        previous = self.drop(get_ident())
        if previous:
            previous.stop()
        if loop is None:
            return
        heartbeat = Heartbeat(self, loop, base)
        self.heartbeats[get_ident()], self.cameras[get_ident()] = heartbeat, heartbeat.camera
        if self.running.acquire(False):
            clocks.start_timing_collections()
            self.send({"type": "alive" if self.announced else "loop"})
            self.announced, self.sleeps, heartbeat.sleeps = True, 0, 0
            self._start_thread()
            heartbeat.restart()

    def _start_thread(self) -> None:
        started = allocate_lock()
        started.acquire()
        # The new thread inherits the mask, so the program's signals never land on it.
        mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
        try:
            start_new_thread(self._run, (started.release,))
        finally:
            _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)
        started.acquire(timeout=1)  # or a native call at the very start would go unseen

    def _run(self, started: Callable[[], None]) -> None:
        """Ends when no loop is running, so that the program is left with its own threads."""
        try:
            switching = Switching()
            started()
            while True:
                self._sleep(switching)
                for heartbeat in tuple(self.heartbeats.values()):
                    self._tell_if_it_lasts(heartbeat)
                if not self.heartbeats:
                    self.send({"type": "alive"}, self._call)
                    self.running.release()
                    if not self.heartbeats or not self.running.acquire(False):
                        return
        except Exception:  # better unwatched than broken
            self.heartbeats, self.cameras = {}, {}
            self.send({"type": "failed"})

    def _sleep(self, switching: Switching) -> None:
        beats = tuple(self.heartbeats.values())
        switching.shorten({beat.thread: clocks.thread_cpu(beat.native_id) for beat in beats})
        now = monotonic()
        if now - self.due >= LATE:  # it lost the GIL while awake, and has it back just now
            self._call(int)
            return
        overdue = min((beat.episode.started for beat in beats), default=now) + self.patience
        self.due = max(overdue, now + self.step)
        self._call(sleep, self.due - now)

    def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Every call that lets go of the GIL goes through here, to look as it comes back."""
        self.switch_interval = sys.getswitchinterval()
        result, if_late = None, every_thread(self.threads.film, self.due + LATE)
        try:
            result = shoot(partial(function, *arguments), self.cameras.values(), if_late)
        except OSError:
            beats = tuple(self.heartbeats.values())
            ended = [beat.thread for beat in beats if not clocks.thread_cpu(beat.native_id)]
            for thread in ended:
                self.drop(thread)
            if function is not sleep:
                raise
        looked = self.due
        for heartbeat in tuple(self.heartbeats.values()):
            looked = max(looked, heartbeat.develop())
            if heartbeat.loop.is_closed():
                self.drop(heartbeat.thread)
            elif not heartbeat.loop.is_running():  # it stopped, and the hook was not told
                heartbeat.restart()
        self.threads.film.clear()
        self.sleeps = clocks.own_usage().ru_nvcsw
        self.due = looked if looked > self.due else monotonic()
        return result

    def _tell_if_it_lasts(self, heartbeat: Heartbeat) -> None:
        """The stall may never end, or the process may die in it."""
        episode = heartbeat.episode
        lasted = episode.clocks[0] - episode.started
        if lasted < min(self.threshold, ALIVE_EVERY):
            return
        if lasted - episode.told < min(max(lasted / 4, 0.05), ALIVE_EVERY):
            return
        episode.told = lasted
        found = episode.describe(self.threshold, 0.0)
        if found["callbacks"] or lasted >= ALIVE_EVERY:
            message = {"type": "ongoing", "loop": heartbeat.thread, **found}
            self.send(message, self._call)
            if heartbeat.episode is not episode:  # its end may have overtaken that message
                self.send({"type": "over", "loop": heartbeat.thread}, self._call)


def _after_fork() -> None:
    list(putting_back())
    for watchdog in _live:
        watchdog.forget()


os.register_at_fork(after_in_child=_after_fork)
