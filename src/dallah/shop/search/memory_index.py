"""A small shop's whole index and vocabulary in memory, where a search needs no SQL at all.

`MemoryIndex` answers the same questions as `queries`, with the same results. Each process keeps
one until the index changes, which purges `INDEX_KEY` as it would a page's key.
"""

import threading
import time
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import Any, NamedTuple

from django.db import connection

from dallah.infra.pagecache.backends import page_store
from dallah.infra.pagecache.cacheable import TTL_SECONDS
from dallah.infra.pagecache.pages import Stamp
from dallah.infra.pagecache.store import PageStore
from dallah.infra.pagecache.versions import EVERY_FRAGMENT, slots_of
from dallah.shop.search import queries
from dallah.shop.search.matches import Match, Way
from dallah.shop.search.queries import AFTER_ALL, IndexSize, Terms
from dallah.shop.search.terms import INDEX_KEY, SYNONYMS_KEY, TEXT, id_at

# An index near these limits takes about 10 MB, and a tenth of a second to load.
LARGEST = IndexSize(documents=5000, words=40_000, term_bytes=3_000_000)
# Loading costs about as much as it saves in this many searches. Waiting for them means that a quiet
# shop holds no copy, and that a run of edits or an import does not load one again and again.
SEARCHES_BEFORE_LOADING = 50


class MemoryIndex:
    """Threads share it. Inside it, a document is known by its number in the order of places."""

    def __init__(self) -> None:
        self._places: list[int] = []
        self._names: list[str] = []
        postings: defaultdict[str, list[int]] = defaultdict(list)
        for number, (place, names, terms) in enumerate(queries.all_documents()):
            self._places.append(place)
            self._names.append(names)
            for term in terms.split():
                postings[term].append(number)
        self._postings = {term: array("I", numbers) for term, numbers in postings.items()}
        self._number_of = {id_at(place): number for number, place in enumerate(self._places)}
        # Packed as text, since a dictionary for each stem would take twice the memory.
        self._packed_terms = dict(queries.all_stems())
        self._stems = sorted(self._packed_terms)
        self.synonym_starts = {key.partition(" ")[0] for key in queries.all_synonym_keys()}
        self.memo: dict[Hashable, Any] = {}  # see `Vocabulary.remember`

    def best_placed(self, match: Match, limit: int) -> dict[int, str]:
        return self._named(sorted(self._matching(match))[:limit])

    def count(self, match: Match, up_to: int) -> int:
        return min(len(self._matching(match)), up_to)

    def survey(self, match: Match, up_to: int, few: int) -> tuple[int, dict[int, str]]:
        found = self._matching(match)
        return min(len(found), up_to), self._named(sorted(found) if len(found) <= few else ())

    def with_term(self, term: str) -> list[int]:
        return sorted(id_at(self._places[number]) for number in self._postings.get(term, ()))

    def terms_of(self, ids: Collection[int], asked: Iterable[str]) -> dict[int, set[str]]:
        found = {self._number_of[pk]: set[str]() for pk in ids if pk in self._number_of}
        numbers = set(found)
        for term in asked:
            for number in numbers.intersection(self._postings.get(term, ())):
                found[number].add(term)
        return {id_at(self._places[number]): terms for number, terms in found.items()}

    def terms_with_stem(self, stem: str) -> Terms:
        packed = self._packed_terms.get(stem)
        return {each[1:]: int(each[0]) for each in packed.split()} if packed else {}

    def stems_among(self, stems: Iterable[str]) -> set[str]:
        return self._packed_terms.keys() & stems

    def words_starting(
        self, start: str, most_doubt: int, limit: int, *, names_only: bool
    ) -> list[tuple[str, str]]:
        found = sorted(
            (term[0] == TEXT, len(stem), stem, term)
            for stem in self._stems_after(start)
            for term, doubt in self.terms_with_stem(stem).items()
            if doubt <= most_doubt and not (names_only and term[0] == TEXT)
        )
        return [(stem, term) for _, _, stem, term in found[:limit]]

    def stems_starting(self, start: str, shortest: int, longest: int) -> list[str]:
        return [stem for stem in self._stems_after(start) if shortest <= len(stem) <= longest]

    def _stems_after(self, start: str) -> list[str]:
        stems = self._stems
        return stems[bisect_right(stems, start) : bisect_left(stems, start + AFTER_ALL)]

    def _named(self, numbers: Iterable[int]) -> dict[int, str]:
        return {self._places[number]: self._names[number] for number in numbers}

    def _matching(self, match: Match) -> set[int]:
        found: set[int] | None = None
        for ways in match:
            found = set[int]().union(*[self._having(way, found) for way in ways])
        return found or set()

    def _having(self, way: Way, among: set[int] | None) -> set[int]:
        """Return the documents that have some term of each set. `among` restricts them."""
        for terms in way:
            lists = [self._postings.get(term, ()) for term in terms]
            among = set[int]().union(*(lists if among is None else map(among.intersection, lists)))
        return among or set()


class _Loaded(NamedTuple):
    store: PageStore
    stamp: Stamp  # taken before anything was read
    slots: tuple[int, ...]
    expires: float
    memory: MemoryIndex | None  # None if the index is too large


class IndexCache:
    def __init__(self) -> None:
        self._loaded: _Loaded | None = None
        self._searches = 0  # that the database has answered since the last load
        self._loading = threading.Lock()

    def get(self) -> MemoryIndex | None:
        """Return the index for one search, or None if that search must ask the database."""
        if connection.in_atomic_block:  # its own changes have not been purged yet
            return None
        if loaded := self._loaded:
            if loaded.expires > time.monotonic() and loaded.store.is_fresh(loaded):
                return loaded.memory
            self._loaded = None
        self._searches += 1
        return self.load() if self._searches > SEARCHES_BEFORE_LOADING else None

    def load(self) -> MemoryIndex | None:
        """Load the index now, unless another thread is doing so. No search waits for that one."""
        if not self._loading.acquire(blocking=False):
            return None
        try:
            self._searches, store = 0, page_store()
            stamp, expires = store.now(), time.monotonic() + TTL_SECONDS
            memory = MemoryIndex() if queries.is_within(LARGEST) else None
            slots = slots_of([EVERY_FRAGMENT, INDEX_KEY, SYNONYMS_KEY])
            self._loaded = _Loaded(store, stamp, slots, expires, memory)
            return memory
        finally:
            self._loading.release()

    def clear(self) -> None:
        self._loaded, self._searches = None, 0


index_cache = IndexCache()
