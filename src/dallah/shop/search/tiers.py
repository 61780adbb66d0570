"""Match quality (`Tier`), and the catalog terms that one query word may match (`QueryWord`)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from dallah.shop.search.analyser import fold
from dallah.shop.search.matches import Way
from dallah.shop.search.terms import TEXT
from dallah.shop.search.thesaurus import Kind


class Tier(IntEnum):
    """How well a term matches, best first. An exact word in a description beats any guess."""

    EXACT = 0
    FOLDED = 1
    NO_ARTICLE = 2
    NO_LETTER = 3  # و، ب or ل alone, which may be the word's own first letter
    LEMMA = 4
    OTHER_GENDER = 5  # by the ending alone, which may make another noun
    AKIN = 6  # a plural by pattern alone, a synonym, the other script, words joined or split
    TEXT_WORD = 7
    TEXT_NO_CLITIC = 8
    TEXT_LEMMA = 9
    PREFIX = 10
    TEXT_PREFIX = 11
    LIKELY_TYPO = 12
    POSSIBLE_TYPO = 13
    UNLIKELY_TYPO = 14
    TEXT_TYPO = 15

    def in_text(self) -> "Tier":
        if self <= Tier.AKIN:
            return Tier(min(Tier.TEXT_WORD + self // 2, Tier.TEXT_LEMMA))
        return Tier.TEXT_PREFIX if self == Tier.PREFIX else Tier.TEXT_TYPO


@dataclass(eq=False)
class QueryWord:
    word: str
    kind: Kind = Kind.NAME
    tiers: dict[str, Tier] = field(default_factory=dict)  # by term
    phrases: list[Way] = field(default_factory=list)  # several words that stand for this one
    meant: dict[str, str] = field(default_factory=dict)  # the stem behind each guessed term
    was_corrected: bool = False
    is_translated: bool = False  # the catalog has it in the other script
    continues_phrase: bool = False  # as machine does in washing machine

    def __post_init__(self) -> None:
        self.folded = fold(self.word)

    def copy(self) -> "QueryWord":
        other = object.__new__(QueryWord)  # `replace` would fold the word again
        vars(other).update(vars(self))
        other.tiers, other.phrases, other.meant = {**self.tiers}, [*self.phrases], {**self.meant}
        return other

    def add(self, terms: Iterable[str], tier: Tier, meant: str = "") -> None:
        """Add matching terms. `tier` applies to names, and is lowered for terms in descriptions."""
        for term in terms:
            own = tier.in_text() if term[0] == TEXT else tier
            if term not in self.tiers or own < self.tiers[term]:
                self.tiers[term] = own
                self.meant[term] = meant

    def add_phrase(self, words: Sequence[Iterable[str]]) -> None:
        way = tuple(map(frozenset, words))
        if len(way) == 1:
            self.add(way[0], Tier.AKIN)
        elif all(way):
            self.phrases.append(way)

    @property
    def is_known(self) -> bool:
        """True if the catalog has this word itself, in any inflection."""
        return any(tier < Tier.PREFIX and tier != Tier.AKIN for tier in self.tiers.values())

    @property
    def is_doubtful(self) -> bool:
        """True if it may be a typo: at best, some description has another form of it."""
        return not self.is_translated and all(
            tier == Tier.AKIN or tier >= Tier.TEXT_LEMMA for tier in self.tiers.values()
        )

    @property
    def is_found(self) -> bool:
        """True if the catalog has this word, or something that surely stands for it."""
        return bool(self.phrases) or any(tier < Tier.PREFIX for tier in self.tiers.values())

    def levels(self) -> set[Tier]:
        return {*self.tiers.values(), *((Tier.AKIN, Tier.TEXT_LEMMA) if self.phrases else ())}

    def ways(self, worst: Tier = Tier.TEXT_TYPO, best: Tier = Tier.EXACT) -> list[Way]:
        terms = frozenset(term for term, tier in self.tiers.items() if best <= tier <= worst)
        ways: list[Way] = [(terms,)]
        if worst >= Tier.TEXT_LEMMA >= best:
            ways += self.phrases
        elif worst >= Tier.AKIN >= best:
            ways += [tuple(map(_in_names, way)) for way in self.phrases]
        return [way for way in ways if all(way)]

    def all_tiers(self) -> dict[str, Tier]:
        parts = {term: Tier.AKIN for way in self.phrases for terms in way for term in terms}
        return parts | self.tiers


def _in_names(terms: frozenset[str]) -> frozenset[str]:
    return frozenset(term for term in terms if term[0] != TEXT)
