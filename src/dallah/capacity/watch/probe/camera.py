"""Snapshots of a loop's thread, taken in the very instant that the watchdog gets the GIL.

Native code that holds the GIL keeps the watchdog out, but the interpreter hands over as soon as
that call returns, before the next line. On a busy machine the watchdog could lose the GIL again
at its first bytecode, and the line with it. So a snapshot is built of lazy iterators alone, which
run from the end of the sleep to the last frame with no bytecode between.
"""

from __future__ import annotations

import gc
import sys
from _functools import partial  # type: ignore[import-not-found,attr-defined,unused-ignore]
from _operator import attrgetter, is_not, itemgetter
from itertools import accumulate, chain, compress, repeat, starmap, takewhile, tee
from time import monotonic, process_time

from . import clocks, switching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import FrameType
    from typing import Any


_places = partial(map, attrgetter("f_code", "f_lineno", "f_lasti"))


def camera(thread: int, native_id: int, base: FrameType | None, film: list[Any]) -> Iterator[None]:
    """Each step adds to `film` the clocks, and the frames above `base` with their places."""
    tops = [map(dict.get, _calls(sys._current_frames), repeat(thread)) for _ in range(2)]
    columns = (
        _calls(monotonic),
        _calls(clocks.cpu_clock(native_id)),
        _calls(process_time),
        _calls(clocks.collector_sum),
        _calls(clocks.own_usage),
        map(list, _walks(tops[0], base)),
        map(list, map(_places, _walks(tops[1], base))),
    )
    return map(film.append, zip(*columns))  # noqa: B905


def every_thread(film: dict[int, Any], not_before: float) -> Iterator[None]:
    """One step, which puts each thread's places in `film`, but only if it comes that late."""
    is_late = map(not_before.__le__, _once(monotonic))
    found = map(dict.items, starmap(sys._current_frames, compress([()], is_late)))
    threads, tops = tee(chain.from_iterable(found))
    stacks = map(list, map(_places, _walks(map(itemgetter(1), tops), None)))
    return map(film.update, [zip(map(itemgetter(0), threads), stacks)])  # noqa: B905


def shoot(after: Callable[[], Any], cameras: Iterable[Iterator[None]], also: Iterator[None]) -> Any:
    """Call `after`, which may let go of the GIL, and step the cameras that there are by then."""
    was_enabled: list[bool] = []
    steps: Iterator[Any] = chain(
        _once(after),
        switching.putting_back(),
        # A collection inside `sys._current_frames` can deadlock Python 3.11.
        map(was_enabled.append, _once(gc.isenabled)),
        _once(gc.disable),
        map(next, chain.from_iterable(map(list, [cameras]))),
        also,
        starmap(gc.enable, compress([()], was_enabled)),
    )
    try:
        return list(steps)[0]  # noqa: RUF015
    except BaseException:
        if any(was_enabled):
            gc.enable()
        raise


def _once(function: Callable[[], Any]) -> Iterator[Any]:
    return starmap(function, [()])


def _calls(function: Callable[[], Any]) -> Iterator[Any]:
    return starmap(function, repeat(()))


def _walks(tops: Iterator[Any], base: FrameType | None) -> Iterator[Any]:
    """For each frame of `tops`, a walk down its `f_back`s."""
    steps: Any = map(chain, map(repeat, tops, repeat(1)), repeat(repeat("f_back")))
    walks: Any = map(accumulate, steps, repeat(getattr))
    walks = map(partial(takewhile, bool), walks)
    return map(partial(takewhile, partial(is_not, base)), walks)
