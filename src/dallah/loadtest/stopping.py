"""A Ctrl-C that came while a child was being started would leave that child running, unknown."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stops_put_off() -> Iterator[None]:
    """By handlers, since a child would inherit a mask."""
    came: list[int] = []
    before = {
        stop: signal.signal(stop, lambda number, _: came.append(number))
        for stop in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for stop, handler in before.items():
            signal.signal(stop, handler)
        for number in came:
            signal.raise_signal(number)
