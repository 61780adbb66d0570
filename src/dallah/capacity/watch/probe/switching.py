"""Making sure that the watchdog gets the GIL at all.

A thread asks for the GIL only after a whole switch interval in which it was never released. Code
that writes a log line every millisecond releases it and has it back before the watchdog wakes,
for ever. A shorter interval ends that. It would also slow threads that compete for the GIL, so it
is used only while the program's other threads are idle, and if the program set none of its own.
"""

from __future__ import annotations

import sys
from itertools import compress, starmap
from time import monotonic, process_time, thread_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

USUAL, SHORT = 0.005, 0.00025
IDLE_SHARE = 0.1
USUAL_FOR = 1.0


class Switching:
    def __init__(self) -> None:
        self.at, self.others, self.usual_until = monotonic(), 0.0, 0.0
        self.loop = 0

    def shorten(self, loops: dict[int, float]) -> None:
        """Given each loop's CPU time, by thread. It lasts until `putting_back` is run."""
        if len(loops) != 1:
            return
        ((loop, cpu),) = loops.items()
        now, others = monotonic(), process_time() - thread_time() - cpu
        if loop == self.loop and others - self.others > (now - self.at) * IDLE_SHARE:
            self.usual_until = now + USUAL_FOR
        self.at, self.others, self.loop = now, others, loop
        if now >= self.usual_until and sys.getswitchinterval() == USUAL:
            sys.setswitchinterval(SHORT)


def putting_back() -> Iterator[None]:
    """Lazily and with no bytecode, as the camera needs, and only if the interval is still ours."""
    is_ours = map(SHORT.__eq__, map(round, starmap(sys.getswitchinterval, [()]), [6]))
    return map(sys.setswitchinterval, compress([USUAL], is_ours))
