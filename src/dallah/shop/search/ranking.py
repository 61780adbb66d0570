"""Ranks the matches of a query without reading them all.

A document's level is the tier of its worst-matching word. The index is queried level by level, best
first, and returns short names first, so the best of 30,000 matches are found after a few reads.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dallah.shop.search.analyser import words_of
from dallah.shop.search.backends import best_placed, survey, terms_of
from dallah.shop.search.matches import Match, Restriction, is_met
from dallah.shop.search.terms import HEAD, TEXT, id_at
from dallah.shop.search.thesaurus import is_accessory
from dallah.shop.search.tiers import QueryWord, Tier

MOST_RESULTS = 600
WINDOW = 60  # how many of a level's shortest names compete for its first places

Names = dict[int, str]  # by place


class _Fit(NamedTuple):
    worst: int
    total: int
    gaps: int  # neighbours in the query that are apart in the name
    start: int
    meant: tuple[str, ...]


class Ranking:
    def __init__(
        self, slots: Sequence[QueryWord], query: str, among: Restriction | None, count_to: int = 0
    ) -> None:
        self._slots, self._typed, self._among = slots, " ".join(words_of(query)), among
        self._tiers = [slot.all_tiers() for slot in slots]
        self._asked = {"", *(term for tiers in self._tiers for term in tiers)}
        self.match: Match = [slot.ways() for slot in slots]
        up_to = max(count_to, WINDOW) + 1
        self.count, self._every = survey(self.match, up_to, WINDOW, among)
        self.is_exact = self.count < up_to  # else there are at least that many

    def best(self, limit: int) -> list[int]:
        """Return the best `limit` ids. A shorter list is always a prefix of a longer one."""
        ranked: dict[int, None] = {}
        accessories: dict[int, None] = {}  # they wait for the things themselves, in any wording
        for tier, level in self._few_levels() if self.count <= WINDOW else self._levels():
            if tier > Tier.AKIN:
                ranked |= accessories
            new = {
                p: names for p, names in level.items() if p not in ranked and p not in accessories
            }
            for place in self._in_order(new):
                waits = tier <= Tier.AKIN and self._is_accessory(new[place])
                (accessories if waits else ranked)[place] = None
            if len(ranked) >= (min(limit, self.count) if self.is_exact else limit):
                break
        return [id_at(place) for place in ranked | accessories][:limit]

    def all_ids(self) -> list[int]:
        """Return every match, in no particular order. `is_exact` must be true."""
        every = self._every if self.count <= WINDOW else self._ask(self.match, MOST_RESULTS)
        return list(map(id_at, every))

    def _is_accessory(self, names: str) -> bool:
        """True for جراب جوال if the query is جوال."""
        head = _first_word(names)
        return head not in self._asked and is_accessory(head)

    def _few_levels(self) -> Iterator[tuple[Tier, Names]]:
        """Group the loaded matches by level, reading their terms only if names do not decide."""
        every = self._every
        if len(every) > 1:
            sure = [
                {term for term, tier in slot.tiers.items() if tier <= Tier.AKIN}
                for slot in self._slots
            ]
            yield (
                Tier.EXACT,
                {
                    place: names
                    for place, names in every.items()
                    if not any(map(set(names.split()).isdisjoint, sure))
                },
            )
            steps = [tier for tier in self._steps()[:-1] if tier >= Tier.AKIN]
            terms = terms_of(list(map(id_at, every)), self._asked) if steps else {}
            for tier in steps:
                match = self._at(tier)
                yield (
                    tier,
                    {
                        place: names
                        for place, names in every.items()
                        if is_met(match, terms.get(id_at(place), set()))
                    },
                )
        yield Tier.TEXT_TYPO, every

    def _levels(self) -> Iterator[tuple[Tier, Names]]:
        # One word has no neighbours to compare, so little can overtake its shortest names.
        window = WINDOW if len(self._slots) > 1 else WINDOW // 2
        for tier in self._steps():
            match = self._at(tier)
            shortest = self._ask(match, window)
            if len(shortest) < window:
                yield tier, shortest
                continue
            # The names that begin with the word may be longer ones.
            first = (term for way in match[0] if len(way) == 1 for term in way[0])
            heads = frozenset(HEAD + term for term in first if term[0] != TEXT)
            if heads and not heads.issuperset(HEAD + _first_word(n) for n in shortest.values()):
                shortest |= self._ask([[(heads,)], *match[1:]], window)
            yield tier, shortest
            yield tier, self._ask(match, MOST_RESULTS)

    def _steps(self) -> list[Tier]:
        levels = [slot.levels() for slot in self._slots]
        lowest = max(map(min, levels))
        return sorted(tier for tier in set[Tier]().union(*levels) if tier >= lowest)

    def _at(self, tier: Tier) -> Match:
        best = tier if len(self._slots) == 1 else Tier.EXACT  # one word's better tiers are done
        return [slot.ways(tier, best) for slot in self._slots]

    def _ask(self, match: Match, limit: int) -> Names:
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
            tier, at = Tier.TEXT_TYPO, len(words) + 9
            for word in tiers.keys() & words:
                tier, at = min((tier, at), (tiers[word], words.index(word)))
            worst, total = max(worst, tier), total + tier
            places.append(at)
            if tier >= Tier.PREFIX and at < len(words):
                meant.append(slot.meant[words[at]])
        gaps = 0
        if len(places) > 1 and f" {self._typed} " not in f" {names} ":
            gaps = 1 + sum(after != before + 1 for before, after in pairwise(places))
        return _Fit(worst, total, gaps, min(places[0], 2), tuple(meant))


def _first_word(names: str) -> str:
    return names.partition(" ")[0]
