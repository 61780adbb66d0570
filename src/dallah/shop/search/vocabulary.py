"""The catalog's vocabulary, against which every guess about a query is checked."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

from dallah.infra.database.locks import lock
from dallah.shop.search import queries
from dallah.shop.search.analyser import fold, is_arabic, is_number
from dallah.shop.search.backends import memory_index
from dallah.shop.search.clitics import stems_of, without_article
from dallah.shop.search.lexicon import is_listed
from dallah.shop.search.queries import Terms
from dallah.shop.search.sounds import sound_keys
from dallah.shop.search.terms import TEXT, sound_stem

T = TypeVar("T")

MOST_COMPLETIONS = 80
MOST_COMPARISONS = 600  # of two words' sounds, in one search
MOST_REMEMBERED = 2000  # results of `Vocabulary.remember`, of about a kilobyte each


class Vocabulary:
    """Looks up stems for one search, in the index in memory or else in the vocabulary table."""

    def __init__(self) -> None:
        self._memory = memory_index()
        self._known: dict[str, Terms] = {}
        self._asked: set[str] = set()
        self._comparisons_left = MOST_COMPARISONS

    def load(self, stems: Iterable[str]) -> None:
        """Read these stems in one statement. With the index in memory, they are not iterated."""
        if not self._memory and (new := set(stems) - self._asked):
            self._asked |= new
            for stem, term, doubt in queries.words_with_stems(new):
                self._known.setdefault(stem, {})[term] = doubt

    def terms(self, stem: str) -> Terms:
        """Return the terms that have this stem. Call `load` for it first."""
        return self._memory.terms_with_stem(stem) if self._memory else self._known.get(stem, {})

    def among(self, stems: Iterable[str]) -> set[str]:
        """Return those of the loaded `stems` that have terms."""
        return self._memory.stems_among(stems) if self._memory else self._known.keys() & stems

    def remember(self, work_out: Callable[..., T], *arguments: Hashable) -> T:
        """Return `work_out(self, *arguments)`, which must depend on nothing else.

        Queries differ far more than their words do, so what is known of a word is kept for as long
        as the index in memory is. Searches share the result, so do not modify it.
        """
        if not self._memory:
            return work_out(self, *arguments)
        memo, key, before = self._memory.memo, (work_out, *arguments), self._comparisons_left
        found: T
        if (known := memo.get(key)) and known[1] <= before:
            found, comparisons = known
            self._comparisons_left -= comparisons
            return found
        found = work_out(self, *arguments)
        if self._comparisons_left:  # or it may have been cut short
            if len(memo) >= MOST_REMEMBERED:
                memo.clear()
            memo[key] = found, before - self._comparisons_left
        return found

    def sure_terms(self, stems: Iterable[str]) -> list[str]:
        """Return the terms that have these stems without a doubtful clitic."""
        return [term for stem in stems for term, doubt in self.terms(stem).items() if doubt < 2]

    def name_terms(self, stems: Iterable[str]) -> list[str]:
        """Return the `sure_terms` of products' names. A text may hold any two short words."""
        return [term for term in self.sure_terms(stems) if term[0] != TEXT]

    def allow_comparisons(self, wanted: int) -> int:
        """Return how many of the `wanted` comparisons this search can still afford."""
        allowed = min(wanted, self._comparisons_left)
        self._comparisons_left -= allowed
        return allowed

    def completions(self, start: str, *, names_only: bool) -> list[tuple[str, str]]:
        """Return stems with this prefix and their terms: from names first, then shortest."""
        most_doubt = 2 if len(start) > 3 else 1  # a few letters fit inside too many words
        source = self._memory or queries
        return source.words_starting(start, most_doubt, MOST_COMPLETIONS, names_only=names_only)

    def similar_in_length(self, word: str) -> list[str]:
        """Return stems with the same first two letters, and a length within two letters."""
        return (self._memory or queries).stems_starting(word[:2], len(word) - 2, len(word) + 2)


def add_terms(terms: Collection[str], *, afresh: bool) -> None:
    """Add new terms to the vocabulary. `afresh` also replaces an older analyser's stems."""
    if afresh:
        queries.delete_words(terms)
    readings = sorted(
        (stem, term, doubt)
        for term in queries.unknown_terms(terms)
        for stem, doubt in _stems(term).items()
    )
    if readings:
        queries.insert_words(readings)


def _stems(term: str) -> dict[str, int]:
    """Return a term's stems and sound keys. A key's doubt is 1 if it leaves out an article."""
    word = fold(term.removeprefix(TEXT))
    stems = stems_of(word)
    if is_number(word):
        return stems
    core = without_article(word) if len(stems) > 1 else word
    if core == word:
        spoken = {word: 0}
    elif term[0] == TEXT:  # prose has many such words, so only what may be a surname: الغزالي
        spoken = {core: 1} if word == "ال" + core and not is_listed(core) else {}
    else:  # the article may be the start of a name, as in فالنتينو
        spoken = {core: 1} if is_listed(core) else {core: 1, word: 0}
    for each, doubt in spoken.items():
        stems |= {sound_stem(key, arabic=is_arabic(word)): doubt for key in sound_keys(each)}
    return stems


def remove_unused_terms(terms: Collection[str]) -> None:
    """Drop those of `terms` that no document has any more."""
    lock("search")
    if gone := queries.unused(terms):
        queries.delete_words(gone)
