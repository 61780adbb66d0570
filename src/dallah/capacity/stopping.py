"""Taking Ctrl-C and `kill` in hand for a while."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_stop(act: Callable[[int], object]) -> Iterator[None]:
    """`act` is given the signal's number."""
    before = {
        stop: signal.signal(stop, lambda number, _: act(number))
        for stop in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)


@contextmanager
def stops_put_off() -> Iterator[None]:
    """For starting a child, which a stop would leave running, unknown. It would inherit a mask."""
    came: list[int] = []
    try:
        with on_stop(came.append):
            yield
    finally:
        for number in came:
            signal.raise_signal(number)
