"""Adds to a query's words the catalog words that sound like them, in either script."""

from collections.abc import Sequence
from itertools import pairwise

from dallah.shop.search.analyser import fold, is_arabic
from dallah.shop.search.clitics import without_article
from dallah.shop.search.sounds import distance, keys_nearby, sound_keys
from dallah.shop.search.terms import TEXT, sound_stem
from dallah.shop.search.thesaurus import Kind, entry_of, is_everyday
from dallah.shop.search.tiers import QueryWord, Tier
from dallah.shop.search.vocabulary import Vocabulary

# Distances, as `sounds.distance` gives them.
SAME = 0.35  # all that is allowed if either is an everyday word, since Dell is not دلة
CLOSE = 0.5
ALONE = 0.75
MARGIN = 0.2  # by which a match may be worse than the best one
SLACK = 0.6  # about one wrong vowel more

MOST_COMPARED = 150  # catalog words, with one word of the query
MOST_GUESSED = 3  # words of one query

_SOUNDLESS = (Kind.NUMBER, Kind.LETTER, Kind.FILLER)
_Heard = dict[str, tuple[float, list[str]]]  # by catalog word: its distance, and its terms


def other_script_stems(folded: str, kind: Kind) -> list[str]:
    """Return what `add_other_script` reads of the vocabulary, to load it with the other stems."""
    return _stems(folded, across=True) if kind not in _SOUNDLESS else []


def add_other_script(slots: Sequence[QueryWord], vocabulary: Vocabulary, *, alone: bool) -> None:
    """Match samsung to سامسونج and the other way, even if the catalog also has the word itself."""
    for slot in slots:
        if slot.kind not in _SOUNDLESS:
            farthest = CLOSE if slot.is_known else _farthest(alone)
            _add([slot], vocabulary.remember(_hear_across, slot.folded, farthest))
    _add_joined(slots, vocabulary, across=True)


def add_similar_sounds(slots: Sequence[QueryWord], vocabulary: Vocabulary, *, alone: bool) -> bool:
    """Guess more boldly at names that the catalog lacks, and return whether any gained a term.

    They may be spelled otherwise in their own script, have a wrong consonant, or be two words.
    """
    before = [slot.ways() for slot in slots]
    lost = [slot for slot in slots if slot.kind == Kind.NAME and not slot.is_found]
    for slot in lost[:MOST_GUESSED]:
        word = slot.folded
        stems = _stems(word, across=False) if len(without_article(word)) >= 5 else []
        heard = _hear(word, stems, vocabulary, _farthest(alone))
        if not heard and not alone and len(word) >= 7:
            keys = {near for key in sound_keys(word) if len(key) > 3 for near in keys_nearby(key)}
            stems = [sound_stem(key, arabic=arabic) for key in keys for arabic in (True, False)]
            heard = _hear(word, stems, vocabulary, 1)
        _add([slot], heard)
        _add_split(slot, vocabulary, alone=alone)
    # The best match of one word may never stand beside that of the next.
    for slot in (slot for slot in slots if slot.is_translated and not alone):
        stems = _stems(slot.folded, across=True)
        _add([slot], _hear(slot.folded, stems, vocabulary, 1, margin=1))
    _add_joined(slots, vocabulary, across=False)
    return before != [slot.ways() for slot in slots]


def add_faint_sounds(slot: QueryWord, vocabulary: Vocabulary) -> bool:
    """Add the words of names that sound at all like this one, and return whether there are any.

    Only a word that must match beside a name, such as terre after Hermes, can afford that.
    """
    if slot.kind in (Kind.NUMBER, Kind.LETTER):
        return False
    word, is_name = slot.folded, slot.kind == Kind.NAME
    stems = _stems(word, across=True) + (_stems(word, across=False) if is_name else [])
    before = len(slot.tiers)
    for other, terms in _candidates(word, stems, vocabulary, names_only=True).items():
        slack = SLACK / 3 if not is_name or is_everyday(other) else SLACK
        if distance(word, other, slack=slack) <= 1:
            across = is_arabic(other) != is_arabic(word)
            slot.add(terms, Tier.AKIN if across else Tier.UNLIKELY_TYPO, other)
    return len(slot.tiers) > before


def _farthest(alone: bool) -> float:
    """Return the distance allowed, which is less if no other word has to confirm the match."""
    return ALONE if alone else 1


def _hear_across(vocabulary: Vocabulary, word: str, farthest: float) -> _Heard:
    return _hear(word, _stems(word, across=True), vocabulary, farthest)


def _stems(word: str, *, across: bool) -> list[str]:
    keys = sound_keys(word) | sound_keys(without_article(word))
    return [sound_stem(key, arabic=is_arabic(word) != across) for key in keys]


def _add_joined(slots: Sequence[QueryWord], vocabulary: Vocabulary, *, across: bool) -> None:
    """Match two words to one that sounds like both: مونت بلان to Montblanc."""
    pairs = [
        (one, other)
        for one, other in pairwise(slots)
        if Kind.NAME in (one.kind, other.kind)
        and Kind.NUMBER not in (one.kind, other.kind)
        and not (one.is_found and other.is_found)
        and min(len(one.word), len(other.word)) > 1
        and is_arabic(one.word) == is_arabic(other.word)
    ][:MOST_GUESSED]
    words = [one.folded + other.folded for one, other in pairs]
    vocabulary.load(stem for word in words for stem in _stems(word, across=across))
    for pair, word in zip(pairs, words, strict=True):
        _add(pair, _hear(word, _stems(word, across=across), vocabulary, CLOSE + MARGIN))


def _add_split(slot: QueryWord, vocabulary: Vocabulary, *, alone: bool) -> None:
    """Match one word to two: montblanc to مونت بلان, and سانلوران to سان لورن."""
    word = slot.folded
    cuts = [(word[:at], word[at:]) for at in range(2, len(word) - 1) if 6 <= len(word) <= 18]
    cuts = [(one, other) if len(one) > len(other) else (other, one) for one, other in cuts]
    vocabulary.load(stem for longer, _ in cuts for stem in _stems(longer, across=True))

    def terms_like(part: str, *, across: bool) -> list[str]:
        heard = _hear(part, _stems(part, across=across), vocabulary, CLOSE)
        alike = [term for _, terms in heard.values() for term in terms]
        if alone:  # a text may hold any two short words
            alike = [term for term in alike if term[0] != TEXT]
        vocabulary.load(same := entry_of(part).same if across else ())  # plus and بلس
        return alike + vocabulary.name_terms(same)

    for longer, shorter in cuts:
        if terms := terms_like(longer, across=True):
            slot.add_phrase([terms, terms_like(shorter, across=True)])
        elif len(shorter) > 2 and len(longer) > 3 and (terms := vocabulary.name_terms([shorter])):
            slot.add_phrase([terms, terms_like(longer, across=False)])


def _hear(
    word: str, stems: list[str], vocabulary: Vocabulary, farthest: float, margin: float = MARGIN
) -> _Heard:
    """Return the catalog's words under these stems that sound most like `word`."""
    own = {word, without_article(word)}
    heard: _Heard = {}
    for other, terms in _candidates(word, stems, vocabulary).items():
        if (apart := min(distance(each, other) for each in own)) > farthest:
            continue
        everyday = is_everyday(word) + is_everyday(other)
        # Descriptions hold so many words that some would sound like any name.
        if everyday < 2 and (apart <= SAME or (not everyday and _in_names(terms))):
            heard[other] = apart, terms
    best = min((apart for apart, terms in heard.values() if _in_names(terms)), default=farthest)
    return {other: found for other, found in heard.items() if found[0] <= best + margin}


def _in_names(terms: list[str]) -> bool:
    return any(term[0] != TEXT for term in terms)


def _candidates(
    word: str, stems: list[str], vocabulary: Vocabulary, *, names_only: bool = False
) -> dict[str, list[str]]:
    """Return the words under these stems, with their terms: as many as may still be compared."""
    vocabulary.load(stems)
    found: dict[str, list[str]] = {}
    for stem in stems:
        for term, has_article in vocabulary.terms(stem).items():
            if not (names_only and term[0] == TEXT):
                other = fold(term.removeprefix(TEXT))
                found.setdefault(without_article(other) if has_article else other, []).append(term)
    likeliest = sorted(
        found, key=lambda each: (not _in_names(found[each]), abs(len(each) - len(word)), each)
    )
    allowed = vocabulary.allow_comparisons(min(len(found), MOST_COMPARED))
    return {other: found[other] for other in likeliest[:allowed]}


def _add(slots: Sequence[QueryWord], heard: _Heard) -> None:
    for other, (apart, terms) in heard.items():
        for slot in slots:
            if apart <= CLOSE and is_arabic(other) != is_arabic(slot.word):
                slot.add(terms, Tier.AKIN)
                slot.is_translated = True
            else:
                doubt = (apart > CLOSE) + (apart > CLOSE + MARGIN)
                slot.add(terms, Tier(Tier.LIKELY_TYPO + doubt), other)
