"""Charging the time between two looks to a stack, and working out why a look came late."""

from __future__ import annotations

from . import clocks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .episode import Episode
    from .stacks import Stack
    from .watchdog import Watchdog

LATE = 0.03  # a look that comes this much after its time was held up by something
WAKING = 0.0001


class Seen:
    def __init__(self, stack: Stack, callback: object, past_the_cause: bool = False) -> None:
        self.stack, self.callback, self.past_the_cause = stack, callback, past_the_cause


def charge(
    episode: Episode,
    watchdog: Watchdog,
    thread: int,
    at: tuple[float, float, float, float],
    seen: Seen | None,
    tries: int,
) -> None:
    """With nothing `seen`, the gap is over and its tail goes to the last stack.

    `tries` is how often the watchdog woke meanwhile to ask for the GIL: very often if native code
    held it, and hardly at all if the whole process stood still.
    """
    before, episode.clocks = episode.clocks, at
    wall, cpu, process, collecting = (at[n] - before[n] for n in range(4))
    late, how, absent = min(at[0] - watchdog.due, wall), "", 0.0
    if late >= LATE:
        asking = tries * (watchdog.switch_interval + WAKING)
        absent = max(0.0, late - max(process, asking * 1.2))
        if clocks.LINUX and process - cpu > max(4 * cpu, late / 10, tries * WAKING / 2):
            how = "other_thread"
            seen = Seen(watchdog.threads.busiest(but=thread), how)
        elif seen and tries >= 4 and asking < 2 * late:
            how = "after_native" if seen.past_the_cause else "native"
            if cpu < LATE:  # asleep with the GIL, or throttled with it
                how = "held"
        elif seen is None and cpu >= LATE:
            seen = Seen((), None)  # the loop worked on, and nobody saw at what
    if seen is None and episode.callbacks:
        callback = episode.callbacks[-1]
        run = callback.runs[-1]
        callback.doubt += cpu
    else:
        seen = seen or Seen((), None)
        callback = episode.callback_for(seen.callback, watchdog.threshold)
        if not callback.looks:
            callback.doubt = min(cpu, wall - late) if how else cpu
        callback.looks += 1
        run = callback.run_for(seen.stack, how)
    for part in (run, callback):
        part.wall += wall
        part.cpu += cpu
    run.collecting += collecting
    callback.absent += absent
    episode.absent += absent
    episode.off_cpu += max(0.0, wall - cpu)
