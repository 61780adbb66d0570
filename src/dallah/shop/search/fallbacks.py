"""Interpretations of a query, from the literal one to guesses and ignoring words.

The search uses the first interpretation that has any match, so it never pays for the later ones.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dallah.shop.search.dropping import (
    are_fillers_astray,
    keep_telling_words,
    without_fillers,
    without_unsaid_thing,
)
from dallah.shop.search.keyboard import looks_mistyped, on_other_layouts
from dallah.shop.search.query_expansion import (
    add_loose_synonyms,
    add_translations,
    expand_query,
    mark_implied_words,
)
from dallah.shop.search.sound_matching import add_other_script, add_similar_sounds
from dallah.shop.search.spelling_correction import add_corrections, forget_bold_corrections
from dallah.shop.search.thesaurus import Kind
from dallah.shop.search.tiers import QueryWord
from dallah.shop.search.vocabulary import Vocabulary

# KT-10 is one code, which is not found by half of it.
_ONE_CODE = re.compile(r"[!-~]*\d[!-~]*")


class Attempt(NamedTuple):
    text: str  # the query, or what its keys give on another layout
    slots: list[QueryWord]
    ignored: Sequence[str] = ()


def interpretations(query: str, *, typing: bool) -> Iterator[Attempt]:
    return (each for each in _all(query, Vocabulary(), typing) if _is_complete(each.slots))


def _all(query: str, vocabulary: Vocabulary, typing: bool) -> Iterator[Attempt]:
    relaid = _relaid(query, vocabulary, typing)
    if looks_mistyped(query):
        yield from relaid  # this exhausts the generator, so they are not tried again below
    slots = expand_query(query, vocabulary, typing=typing)
    if not any(slot.ways() or slot.kind < Kind.NAME for slot in slots):
        yield from relaid  # before any sound is heard in what may be no word at all
    alone = sum(slot.kind not in (Kind.FILLER, Kind.LETTER) for slot in slots) == 1
    add_other_script(slots, vocabulary, alone=alone)
    wanted = without_fillers(query, slots)
    literal = _without_the_rest(query, wanted, slots)
    unknown = [slot for slot in wanted if slot.is_doubtful]
    if _is_complete(wanted):
        # A short word that begins others is no typo; a longer one may be either.
        longer = [slot for slot in unknown if len(slot.word) >= 5 and not typing]
        add_corrections(longer, vocabulary, alone=alone)
        yield _without_the_rest(query, without_unsaid_thing(wanted), slots)
        if wanted != slots and _is_complete(slots) and not are_fillers_astray(slots, wanted):
            yield Attempt(query, slots)
        yield literal
    if add_loose_synonyms(wanted, vocabulary):
        yield literal
    yield from relaid
    yield from (literal for gained in _guesses(wanted, unknown, vocabulary, alone) if gained)
    if not any(slot.is_found for slot in slots):
        yield from _relaid_with_typos(query, vocabulary, typing)
    if len(wanted) > 1 and not _ONE_CODE.fullmatch(query):
        forget_bold_corrections(slots)
        mark_implied_words(slots, vocabulary)
        yield _without_the_rest(query, keep_telling_words(query, slots, vocabulary), slots)


def _guesses(
    slots: list[QueryWord], unknown: list[QueryWord], vocabulary: Vocabulary, alone: bool
) -> Iterator[bool]:
    """Add ever bolder guesses to the words, and yield after each step whether it added any."""
    untried = [slot for slot in unknown if not slot.was_corrected]
    yield add_corrections(untried, vocabulary, alone=alone)
    yield add_similar_sounds(slots, vocabulary, alone=alone)
    yield add_translations(slots, vocabulary)
    if not alone and _is_complete(slots):  # a typo may spell another word of the catalog
        known = [slot for slot in slots if slot.is_known and len(slot.word) >= 4]
        yield add_corrections(known, vocabulary, alone=True)


def _without_the_rest(query: str, kept: list[QueryWord], slots: list[QueryWord]) -> Attempt:
    words = {slot.word for slot in kept}
    return Attempt(query, kept, [slot.word for slot in slots if slot.word not in words])


def _relaid(query: str, vocabulary: Vocabulary, typing: bool) -> Iterator[Attempt]:
    for text in on_other_layouts(query):
        slots = expand_query(text, vocabulary, typing=typing)
        # Any three keys begin some word on the other keyboard.
        if typing or any(slot.is_known or len(slot.word) > 3 for slot in slots):
            yield Attempt(text, slots)


def _relaid_with_typos(query: str, vocabulary: Vocabulary, typing: bool) -> Iterator[Attempt]:
    """Try a typo on the likeliest wrong layout, only in long words."""
    for text in on_other_layouts(query)[:1]:
        if any(len(word) >= 6 for word in text.split()):
            slots = expand_query(text, vocabulary, typing=typing)
            lost = [slot for slot in slots if not slot.ways()]
            if all(len(slot.word) >= 6 for slot in lost) and add_corrections(
                lost, vocabulary, alone=True
            ):
                yield Attempt(text, slots)


def _is_complete(slots: list[QueryWord]) -> bool:
    return bool(slots) and all(slot.ways() for slot in slots)
