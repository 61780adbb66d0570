"""Putting matches in order, however many there are.

A document's level is the tier of its worst word. The index is asked level by level, best
first, and gives short names first, so the best of 30,000 matches are found without reading all.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from django.db.models import QuerySet

from dallah.shop.search.analyser import words_of
from dallah.shop.search.queries import Match, best_placed
from dallah.shop.search.terms import HEAD, TEXT
from dallah.shop.search.tiers import Slot, Tier

MOST_RESULTS = 600

Names = dict[int, str]  # by place


class _Fit(NamedTuple):
    worst: int
    total: int
    gaps: int  # neighbours in the query that are apart in the name
    start: int
    meant: tuple[str, ...]


class Ranking:
    def __init__(self, slots: Sequence[Slot], query: str, among: QuerySet[Any] | None) -> None:
        self._slots, self._typed, self._among = slots, " ".join(words_of(query)), among
        self._tiers = [slot.all_tiers() for slot in slots]
        self.match: Match = [slot.ways() for slot in slots]
        self.pool = self._ask(self.match, MOST_RESULTS + 1)
        self.is_whole = len(self.pool) <= MOST_RESULTS

    def best(self, limit: int) -> list[int]:
        """Places. A shorter list is always the start of a longer one."""
        ranked: dict[int, None] = {}
        for level in self._whole_levels() if self.is_whole else self._levels():
            new = {place: names for place, names in level.items() if place not in ranked}
            ranked |= dict.fromkeys(self._in_order(new))
            if len(ranked) >= (min(limit, len(self.pool))):
                break
        return list(ranked)[:limit]

    def _whole_levels(self) -> Iterator[Names]:
        """With every match at hand, the index need only say what names do not show."""
        if len(self.pool) > 1:
            sure = [
                {term for term, tier in tiers.items() if tier <= Tier.AKIN}
                for tiers in (slot.tiers for slot in self._slots)
            ]
            yield {
                place: names
                for place, names in self.pool.items()
                if not any(map(set(names.split()).isdisjoint, sure))
            }
            for tier in self._steps()[:-1]:
                if tier >= Tier.AKIN:
                    yield self._ask(self._at(tier))
        yield self.pool

    def _levels(self) -> Iterator[Names]:
        steps = self._steps()
        for tier in steps:
            match = self._at(tier)
            level = self.pool if len(steps) == 1 else self._ask(match)
            if len(level) >= MOST_RESULTS:  # the names that begin with the word may be long ones
                terms = self._slots[0].tiers.items()
                heads = frozenset(HEAD + t for t, own in terms if own <= tier and t[0] != TEXT)
                level = level | (self._ask([*match, [(heads,)]]) if heads else {})
            yield level

    def _steps(self) -> list[Tier]:
        levels = [slot.levels() for slot in self._slots]
        lowest = max(map(min, levels))
        return sorted(tier for tier in set[Tier]().union(*levels) if tier >= lowest)

    def _at(self, tier: Tier) -> Match:
        best = tier if len(self._slots) == 1 else Tier.EXACT  # one word's better tiers are done
        return [slot.ways(tier, best) for slot in self._slots]

    def _ask(self, match: Match, limit: int = MOST_RESULTS) -> Names:
        return best_placed(match, limit, self._among) if match and all(match) else {}

    def _in_order(self, level: Names) -> list[int]:
        fits = {place: self._fit(names) for place, names in level.items()}
        # Of two guesses that are as near, the word that more products have is the likelier.
        common = Counter(fit.meant for fit in fits.values())

        def key(place: int) -> tuple[object, ...]:
            worst, total, gaps, start, meant = fits[place]
            differs = level[place] != self._typed
            return worst, total, -common[meant] if meant else 0, differs, gaps, start, place

        return sorted(level, key=key)

    def _fit(self, names: str) -> _Fit:
        words = names.split()
        worst = total = 0
        places, meant = [], []
        for slot, tiers in zip(self._slots, self._tiers, strict=True):
            hits = [(tiers[word], at) for at, word in enumerate(words) if word in tiers]
            tier, at = min(hits) if hits else (Tier.TEXT_TYPO, len(words) + 9)
            worst, total = max(worst, tier), total + tier
            places.append(at)
            if hits and tier >= Tier.PREFIX:
                meant.append(slot.meant[words[at]])
        gaps = 0
        if len(places) > 1 and f" {self._typed} " not in f" {names} ":
            gaps = 1 + sum(after != before + 1 for before, after in pairwise(places))
        return _Fit(worst, total, gaps, min(places[0], 2), tuple(meant))
