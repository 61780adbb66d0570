"""Sends each index query to Meilisearch, to the index in memory, or else to the database."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from dallah.shop.search import queries
from dallah.shop.search.matches import Match, Restriction
from dallah.shop.search.meilisearch import queries as meilisearch_queries
from dallah.shop.search.memory_index import MemoryIndex, index_cache
from dallah.shop.search.models import Mirror

_mirror: ContextVar[Mirror | None] = ContextVar("mirror", default=None)
_memory: ContextVar[MemoryIndex | None] = ContextVar("memory", default=None)


@contextmanager
def one_search() -> Iterator[None]:
    """Choose the backend once, for all the index queries of one search."""
    mirror = meilisearch_queries.usable_mirror()
    mirror_token, memory_token = _mirror.set(mirror), _memory.set(index_cache.get())
    try:
        yield
    finally:
        _mirror.reset(mirror_token)
        _memory.reset(memory_token)


def memory_index() -> MemoryIndex | None:
    """Return the index in memory, if the current search has one."""
    return _memory.get()


def best_placed(match: Match, limit: int, among: Restriction | None = None) -> dict[int, str]:
    if mirror := _mirror_for(among):
        if (found := meilisearch_queries.best_placed(mirror, match, limit)) is not None:
            return found
        _mirror.set(None)
    if memory := _memory_for(among):
        return memory.best_placed(match, limit)
    return queries.best_placed(match, limit, among)


def count(match: Match, up_to: int, among: Restriction | None = None) -> int:
    if mirror := _mirror_for(among):
        if (found := meilisearch_queries.count(mirror, match, up_to)) is not None:
            return found
        _mirror.set(None)
    if memory := _memory_for(among):
        return memory.count(match, up_to)
    return queries.count(match, up_to, among)


def survey(
    match: Match, up_to: int, few: int, among: Restriction | None = None
) -> tuple[int, dict[int, str]]:
    if _mirror_for(among):
        total = count(match, up_to, among)
        return total, best_placed(match, few, among) if 0 < total <= few else {}
    if memory := _memory_for(among):
        return memory.survey(match, up_to, few)
    return queries.survey(match, up_to, few, among)


def with_term(term: str) -> list[int]:
    return (_memory.get() or queries).with_term(term)


def terms_of(ids: Collection[int], asked: Iterable[str]) -> dict[int, set[str]]:
    """Return each document's terms. Those that were not `asked` for may be left out."""
    memory = _memory.get()
    return memory.terms_of(ids, asked) if memory else queries.terms_of(ids)


def _mirror_for(among: Restriction | None) -> Mirror | None:
    """Return None for a filtered search: only the database has prices, stock and categories."""
    return None if among and among.narrows else _mirror.get()


def _memory_for(among: Restriction | None) -> MemoryIndex | None:
    return None if among and among.narrows else _memory.get()
