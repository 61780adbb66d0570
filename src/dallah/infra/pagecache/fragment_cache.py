"""A per-process cache for data that many pages share, such as the menu or a product's card.

It is purged by keys, as pages are. A value that depends on the settings must name `EVERY_PAGE`.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from dallah.infra.pagecache.pages import Stamp
from dallah.infra.pagecache.store import PageStore
from dallah.infra.pagecache.versions import EVERY_FRAGMENT, slots_of

T = TypeVar("T")
Load = Callable[[], tuple[T, Iterable[str]]]  # returns a value, and the keys that invalidate it
# Given ids, it returns the same pair for each of them that exists.
LoadRecords = Callable[[list[int]], Mapping[int, tuple[T, Iterable[str]]]]

FRAGMENT_CACHE = "dallah.fragment_cache"
# In the environ of a cacheable request: the stamp taken before its render began.
STAMP = "dallah.stamp"
TTL_SECONDS = 60
MAX_ENTRIES = 5000
MAX_RECORDS = 1500
# It is short, since the thread that loads may need the database connection of one that waits.
LOAD_WAIT_SECONDS = 0.2


class _Entry(NamedTuple):
    stamp: Stamp  # taken before the value was loaded
    slots: tuple[int, ...]
    expires: float
    value: Any


class FragmentCache:
    def __init__(self, store: PageStore) -> None:
        self._store = store
        self._values: dict[Hashable, _Entry] = {}
        self._loading: dict[Hashable, threading.Event] = {}
        # Apart from the values, so that a crawl of a large catalog cannot evict the menu.
        self._records: OrderedDict[tuple[str, int], _Entry] = OrderedDict()

    def get(self, name: Hashable, load: Load[T], stamp: Stamp | None) -> T:
        known = self._fresh(name, stamp)
        # After a purge of everything, each request under way would otherwise load the same layout.
        if not known and (loading := self._loading.get(name)) and loading.wait(LOAD_WAIT_SECONDS):
            known = self._fresh(name, stamp)
        value: T = known.value if known else self._load(name, load, stamp or self._store.now())
        return value

    def _fresh(self, name: Hashable, stamp: Stamp | None) -> _Entry | None:
        if (known := self._values.get(name)) and known.expires > time.monotonic():
            # An equal stamp means that nothing has been purged since, so the store is not asked.
            return known if known.stamp == stamp or self._store.is_fresh(known) else None
        return None

    def _load(self, name: Hashable, load: Load[T], stamp: Stamp) -> T:
        self._loading[name] = loaded = threading.Event()
        try:
            expires = time.monotonic() + TTL_SECONDS
            value, keys = load()
            if len(self._values) >= MAX_ENTRIES:
                self._values.clear()
            self._values[name] = _Entry(stamp, slots_of([EVERY_FRAGMENT, *keys]), expires, value)
            return value
        finally:
            self._loading.pop(name, None)
            loaded.set()

    def get_records(
        self, kind: str, ids: Sequence[int], load: LoadRecords[T], stamp: Stamp | None
    ) -> dict[int, T]:
        stamp, now, records = stamp or self._store.now(), time.monotonic(), self._records
        known = {
            pk: entry
            for pk in ids
            if (entry := records.get((kind, pk)))
            and entry.expires > now
            and entry.stamp.epoch == stamp.epoch
        }
        if not self._are_fresh([each for each in known.values() if each.stamp != stamp]):
            known = {}
        found: dict[int, T] = {pk: entry.value for pk, entry in known.items()}
        if missing := [pk for pk in ids if pk not in known]:
            for pk, (value, keys) in load(missing).items():
                found[pk] = value
                records.pop((kind, pk), None)  # so that it goes to the end
                slots = slots_of([EVERY_FRAGMENT, *keys])
                records[kind, pk] = _Entry(stamp, slots, now + TTL_SECONDS, value)
            while len(records) > MAX_RECORDS:
                records.popitem(last=False)
        return found

    def _are_fresh(self, entries: list[_Entry]) -> bool:
        """Check them as one entry, since each question to Valkey is a round trip."""
        if not entries:
            return True
        slots = tuple({slot for each in entries for slot in each.slots})
        return self._store.is_fresh(_Entry(min([each.stamp for each in entries]), slots, 0, None))


def get_or_set(environ: Mapping[str, Any], name: Hashable, load: Load[T]) -> T:
    """Return the cached value, or load and cache it. Threads share it, so do not modify it."""
    cache: FragmentCache | None = environ.get(FRAGMENT_CACHE)
    return cache.get(name, load, environ.get(STAMP)) if cache else load()[0]


def get_or_set_records(
    environ: Mapping[str, Any], kind: str, ids: Sequence[int], load: LoadRecords[T]
) -> dict[int, T]:
    """`get_or_set` for many values of one kind, by id. One call loads all that are missing."""
    if cache := environ.get(FRAGMENT_CACHE):
        found: dict[int, T] = cache.get_records(kind, ids, load, environ.get(STAMP))
        return found
    return {pk: value for pk, (value, _keys) in load(list(ids)).items()}
