"""Records when each key was last purged, in memory that all processes of one server share.

A logical clock advances at every purge. A page notes the clock before it reads the database, and is
fresh while none of its keys has been purged since. So a render that raced a write is stale from the
start. Keys that hash to the same slot only cause extra misses.
"""

from collections.abc import Iterable
from zlib import crc32

from dallah.infra.filesystem.shared_table import shared_table

EVERY_PAGE = "*"
# What pages are made from: each entry of the fragment cache, and the search index in memory.
# A change of settings leaves these, so that the pages are rendered again cheaply.
EVERY_FRAGMENT = "fragments"
EVERYTHING = (EVERY_PAGE, EVERY_FRAGMENT)

_CLOCK = 0
_KEY_SLOTS = 65536
LOG_SLOTS = 8192


def slots_of(keys: Iterable[str]) -> tuple[int, ...]:
    return tuple({1 + crc32(key.encode()) % _KEY_SLOTS for key in keys})


class Versions:
    def __init__(self) -> None:
        self._table = shared_table("page-versions", 1 + _KEY_SLOTS + LOG_SLOTS)
        self._slots = self._table.slots

    def clock(self) -> int:
        return self._slots[_CLOCK]

    def unchanged_since(self, clock: int, slots: tuple[int, ...]) -> bool:
        if self._slots[_CLOCK] == clock:  # nothing at all was purged
            return True
        return max(map(self._slots.__getitem__, slots)) <= clock

    def bump(self, keys: Iterable[str]) -> None:
        slots = slots_of(keys)
        with self._table.locked():
            now = self._slots[_CLOCK] = self._slots[_CLOCK] + 1
            for slot in slots:
                self._slots[slot] = now

    def bump_once(self, keys: Iterable[str], log_id: int, mark: int) -> None:
        """Apply an entry of the purge log, unless another process of this server already has."""
        seen = 1 + _KEY_SLOTS + log_id % LOG_SLOTS
        if self._slots[seen] != mark:
            self.bump(keys)
            self._slots[seen] = mark
