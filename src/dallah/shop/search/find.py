"""Answering a query, best match first."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from dallah.shop.search.analyser import code_term, fold, words_of
from dallah.shop.search.correcting import correct
from dallah.shop.search.keyboard import looks_mistyped, on_other_layouts
from dallah.shop.search.models import Document
from dallah.shop.search.queries import Match, best_placed, matching_ids
from dallah.shop.search.ranking import MOST_RESULTS, Ranking
from dallah.shop.search.reading import read
from dallah.shop.search.terms import TEXT, id_at
from dallah.shop.search.tiers import Slot, Tier
from dallah.shop.search.vocabulary import Vocabulary
from dallah.shop.text import one_line

LONGEST_QUERY = 200


@dataclass(frozen=True)
class Found:
    ids: list[int] = field(default_factory=list)
    more: bool = False  # there are matches beyond `MOST_RESULTS`
    corrected: str = ""  # what was searched for instead, after a typo or the wrong keyboard
    words: frozenset[str] = frozenset()  # for `highlight`
    missed: bool = False  # nothing matches, whatever the filters


def find(query: str) -> list[int]:
    return search(query).ids


def search(
    query: str,
    *,
    among: QuerySet[Any] | None = None,
    limit: int = MOST_RESULTS,
    typing: bool = False,
) -> Found:
    """`among` narrows the search to its rows, and if it is ordered, its order replaces the
    ranking. With `typing`, the last word is probably unfinished."""
    query = one_line(query[: LONGEST_QUERY * 5])[:LONGEST_QUERY]
    if not query:
        return Found()
    narrowed = among if among is not None and among.query.has_filters() else None
    code: Match = [[(frozenset([code_term(query)]),)]]
    coded = [id_at(place) for place in best_placed(code, limit)]
    found = Found(missed=not coded)
    for text, slots in _readings(query, typing=typing, guessing=not coded):
        ranking = Ranking(slots, " ".join(words_of(text)), narrowed)
        if ranking.pool or (narrowed is not None and best_placed(ranking.match, 1)):
            found = _results(ranking, slots, among, limit, other=text if text != query else "")
            break
    if coded:
        if among is not None:
            coded = list(among.filter(pk__in=coded).values_list("pk", flat=True))
        ids = list(dict.fromkeys([*sorted(coded), *found.ids]))[:limit]
        return Found(ids, found.more, words=found.words)
    return found


def _readings(query: str, *, typing: bool, guessing: bool) -> Iterator[tuple[str, list[Slot]]]:
    """Ever bolder ways to take the query. The first that finds anything is the answer."""
    vocabulary = Vocabulary()
    slots = read(query, vocabulary, typing=typing)
    alone = len(slots) == 1

    def if_complete(text: str, slots: list[Slot]) -> list[tuple[str, list[Slot]]]:
        return [(text, slots)] if slots and all(slot.ways() for slot in slots) else []

    def other_layouts() -> Iterator[tuple[str, list[Slot]]]:
        for text in on_other_layouts(query):
            yield from if_complete(text, read(text, vocabulary, typing=typing))

    if not guessing:
        yield from if_complete(query, slots)
        return
    if layout_first := looks_mistyped(query):
        yield from other_layouts()
    unknown = [slot for slot in slots if not slot.is_known]
    if all(slot.ways() for slot in slots):
        # A short word that begins others is no typo; a longer one may be either.
        correct([s for s in unknown if len(s.word) >= 5 and not typing], vocabulary, alone=alone)
        yield from if_complete(query, slots)
    if not layout_first:
        yield from other_layouts()
    if correct(unknown, vocabulary, alone=alone):
        yield from if_complete(query, slots)
    if not alone and all(slot.ways() for slot in slots):  # a slip may have made another word
        known = [slot for slot in slots if slot.is_known and len(slot.word) >= 4]
        if correct(known, vocabulary, alone=True):
            yield query, slots
    for text in on_other_layouts(query)[:1]:  # both at once, which only long words can bear
        slots = read(text, vocabulary, typing=typing)
        if correct([s for s in slots if len(s.word) >= 6 and not s.ways()], vocabulary, alone=True):
            yield from if_complete(text, slots)


def _results(
    ranking: Ranking, slots: list[Slot], among: QuerySet[Any] | None, limit: int, other: str
) -> Found:
    guessed = any(tier >= Tier.LIKELY_TYPO for slot in slots for tier in slot.tiers.values())
    if among is not None and among.ordered:
        matches = (
            list(map(id_at, ranking.pool)) if ranking.is_whole else matching_ids(ranking.match)
        )
        ids = list(among.filter(pk__in=matches).values_list("pk", flat=True)[:limit])
        best = [id_at(place) for place in ranking.best(1)] if guessed else []
    else:
        ids = best = [id_at(place) for place in ranking.best(limit)]
    corrected = _corrected(slots, best[0]) if best and guessed else ""
    words = frozenset(term.removeprefix(TEXT) for slot in slots for term in slot.all_tiers())
    return Found(ids, not ranking.is_whole, corrected or other, words)


def _corrected(slots: list[Slot], best: int) -> str:
    """The query as its best result spells it, so that no other product's words are shown."""
    stored = Document.objects.filter(pk=best).values_list("terms", flat=True)
    terms = {term for each in stored for term in each.split()}
    words = []
    for slot in slots:
        hits = [(tier, term) for term, tier in slot.all_tiers().items() if term in terms]
        tier, term = min(hits, default=(Tier.EXACT, slot.word))
        if tier < Tier.LIKELY_TYPO:
            words.append(slot.word)
            continue
        word, stem = term.removeprefix(TEXT), slot.meant[term]
        words.append(word[-len(stem) :] if fold(word[-len(stem) :]) == stem else word)
    return " ".join(words) if words != [slot.word for slot in slots] else ""
