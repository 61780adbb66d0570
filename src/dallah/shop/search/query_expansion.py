"""Expands each word of a query to the catalog terms that it may stand for, apart from typos."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from dallah.shop.search.acronyms import acronyms_in
from dallah.shop.search.analyser import fold, is_arabic, is_number, needed_words
from dallah.shop.search.clitics import stems_of, without_article
from dallah.shop.search.lexicon import forms_of, is_listed
from dallah.shop.search.loanwords import english_for
from dallah.shop.search.plurals import guess_by_pattern, other_word_forms
from dallah.shop.search.sound_matching import other_script_stems
from dallah.shop.search.synonyms import synonyms_in
from dallah.shop.search.terms import TEXT
from dallah.shop.search.thesaurus import (
    Entry,
    Kind,
    entries_of,
    entry_of,
    is_thing,
    phrases_in,
    related_words,
    trade_meanings,
    usual_forms,
)
from dallah.shop.search.tiers import QueryWord, Tier
from dallah.shop.search.typos import other_consonants, other_spellings
from dallah.shop.search.vocabulary import Vocabulary

MOST_WORDS = 12
FEWEST_SIGNS = 3  # of a trade's words, in the names of a shop that is taken to be in that trade

_Stems = dict[str, Tier]
# Some words of the query, and the words that may stand for them, each with its forms.
_Rewording = tuple[range, Sequence[Sequence[str]]]


def expand_query(query: str, vocabulary: Vocabulary, *, typing: bool) -> list[QueryWord]:
    words = needed_words(query)[:MOST_WORDS]
    folded = [fold(word) for word in words]
    phrases = list(phrases_in(folded))
    rewordings = _rewordings((span, entry.same) for span, entry in phrases)
    acronyms = list(acronyms_in(folded))
    synonyms = synonyms_in(folded)
    vocabulary.load(_stems_to_load(words, synonyms, [*rewordings, *acronyms]))
    slots = [vocabulary.remember(_expand_word, word).copy() for word in words]
    _set_kinds(slots, phrases)
    _join(slots, vocabulary)
    for span, phrase in synonyms:
        parts = [_sure_terms(_with_forms(word, vocabulary)) for word in phrase]
        for at in span:
            slots[at].add_phrase(parts)
    _reword(slots, rewordings, vocabulary)
    for span, spellings in acronyms:
        for at in span:
            slots[at].add_phrase([vocabulary.name_terms(forms) for forms in spellings])
    for slot in slots:
        unfinished = typing and slot is slots[-1]
        if not unfinished and (slot.kind == Kind.FILLER or is_thing(without_article(slot.folded))):
            continue  # a whole word: فرن is not the start of فرنسي
        if slot is slots[-1] or not slot.is_known:
            _complete(slot, vocabulary, eager=slot is slots[-1] and (typing or len(slots) > 1))
    return slots


def _stems_to_load(
    words: Sequence[str],
    synonyms: Iterable[tuple[range, Sequence[str]]],
    rewordings: Iterable[_Rewording],
) -> Iterator[str]:
    """Yield what `expand_query` and `add_other_script` read, so that one statement loads it all."""
    folded = [fold(word) for word in words]
    for word in {*folded, *(fold(word) for _, phrase in synonyms for word in phrase)}:
        yield "ال" + word
        for stems in _forms(word).values():
            yield from stems
    for word in folded:
        entry = entry_of(word)
        yield from _stems_in(_rewordings([(range(1), entry.same)]))
        yield from (part for parts in _splits(word) for part in parts)
        yield from other_script_stems(word, entry.kind)
    yield from (without_article(first + second) for first, second in pairwise(folded))
    yield from _stems_in(rewordings)


def _expand_word(vocabulary: Vocabulary, word: str) -> QueryWord:
    """Return the terms that a word stands for whatever its neighbours are."""
    slot = _with_forms(word, vocabulary)
    for parts in _splits(slot.folded):  # آيسكريم finds آيس كريم
        if not slot.is_known or min(map(len, parts)) >= 3:
            slot.add_phrase([vocabulary.name_terms([part]) for part in parts])
    entry = entry_of(slot.folded)
    slot.kind = entry.kind
    _reword([slot], _rewordings([(range(1), entry.same)]), vocabulary)
    return slot


def add_loose_synonyms(slots: Sequence[QueryWord], vocabulary: Vocabulary) -> bool:
    """Add the words that these may mean in some places, and return whether any gained a term."""
    entries = list(entries_of([slot.folded for slot in slots]))
    synonyms = [(span, related_words(entry)) for span, entry in entries]
    return _add_synonyms(slots, [*synonyms, *_in_this_trade(entries, vocabulary)], vocabulary)


def mark_implied_words(slots: Sequence[QueryWord], vocabulary: Vocabulary) -> None:
    """Make optional what the shop's trade implies: سيارة in مساحات سيارة."""
    entries = entries_of([slot.folded for slot in slots])
    for span, meanings in _in_this_trade(entries, vocabulary):
        # Alone or as the head, the word is what is wanted. English puts the head last.
        others = slots[: span.start] if is_arabic(slots[span.start].word) else slots[span.stop :]
        if len(span) > 1:  # a phrase such as قطع غيار names no one thing
            others = [*slots[: span.start], *slots[span.stop :]]
        if not meanings and any(other.kind <= Kind.QUALIFIER for other in others):
            for at in span:
                slots[at].kind = Kind.GENERAL


def _in_this_trade(
    entries: Iterable[tuple[range, Entry]], vocabulary: Vocabulary
) -> list[tuple[range, Sequence[str]]]:
    """Return what the entries mean in the trades that the catalog shows signs of."""
    meanings = [(span, each) for span, entry in entries for each in trade_meanings(entry)]
    vocabulary.load(sign for _, each in meanings for sign in each.signs)
    return [
        (span, each.words)
        for span, each in meanings
        if sum(bool(vocabulary.name_terms([sign])) for sign in each.signs) >= FEWEST_SIGNS
    ]


def add_translations(slots: Sequence[QueryWord], vocabulary: Vocabulary) -> bool:
    """Translate English words in Arabic letters, and return whether any gained a term."""
    synonyms = []
    for at, slot in enumerate(slots):
        if slot.kind == Kind.NAME and not slot.is_found and (word := english_for(slot.folded)):
            entry = entry_of(word)
            synonyms.append((range(at, at + 1), [*entry.same, *related_words(entry)]))
    return bool(synonyms) and _add_synonyms(slots, synonyms, vocabulary)


def _add_synonyms(
    slots: Sequence[QueryWord],
    synonyms: Iterable[tuple[range, Sequence[str]]],
    vocabulary: Vocabulary,
) -> bool:
    rewordings = _rewordings(synonyms)
    before = [slot.ways() for slot in slots]
    vocabulary.load(_stems_in(rewordings))
    _reword(slots, rewordings, vocabulary)
    return before != [slot.ways() for slot in slots]


def _set_kinds(slots: Sequence[QueryWord], phrases: Iterable[tuple[range, Entry]]) -> None:
    """A phrase, such as جهاز مشي, gives its own kind to all of its words."""
    for span, entry in phrases:
        for at in span[1:]:
            slots[at].continues_phrase = True
        if slots[span[0]].kind > Kind.THING:
            for at in span:
                slots[at].kind = entry.kind


def _rewordings(synonyms: Iterable[tuple[range, Sequence[str]]]) -> list[_Rewording]:
    return [
        (span, [usual_forms(word) for word in phrase.split()])
        for span, phrases in synonyms
        for phrase in dict.fromkeys(phrases)
    ]


def _stems_in(rewordings: Iterable[_Rewording]) -> list[str]:
    return [stem for _, words in rewordings for forms in words for stem in forms]


def _reword(
    slots: Sequence[QueryWord], rewordings: Iterable[_Rewording], vocabulary: Vocabulary
) -> None:
    for span, words in rewordings:
        terms = [vocabulary.sure_terms(forms) for forms in words]
        for at in span:
            slots[at].add_phrase(terms)


@lru_cache(maxsize=32)  # one search asks twice
def _forms(folded: str) -> dict[int, _Stems]:
    """Return the stems to look up, grouped by the doubt of the clitic split that gave them."""
    if is_number(folded):
        return {0: {folded: Tier.FOLDED}}
    found: dict[int, _Stems] = {}
    for stem, doubt in stems_of(folded).items():
        stems = found.setdefault(doubt, {})
        forms = other_word_forms(stem)
        by_gender = (forms & {stem + "ه", stem.removesuffix("ه")}) - set(forms_of(stem))
        for others, tier in (
            ([stem], Tier(Tier.FOLDED + doubt)),
            (forms - by_gender, Tier.LEMMA),
            (by_gender, Tier.OTHER_GENDER),
            (guess_by_pattern(stem), Tier.AKIN),
            (other_spellings(stem) if stem == without_article(folded) else (), Tier.LIKELY_TYPO),
        ):
            stems |= {other: min(tier, stems.get(other, tier)) for other in others}
    return found


def _with_forms(word: str, vocabulary: Vocabulary) -> QueryWord:
    slot = QueryWord(word)
    for reading, stems in _forms(slot.folded).items():
        if reading == 2 and vocabulary.terms("ال" + slot.folded):
            continue  # it takes an article, so its first letter is its own
        for stem, tier in stems.items():
            for term, doubt in vocabulary.terms(stem).items():
                if term.removeprefix(TEXT) == slot.word:
                    slot.add([term], Tier.EXACT)
                elif doubt < 2 or tier <= Tier.OTHER_GENDER:
                    slot.add([term], max(tier, Tier(Tier.FOLDED + doubt)), stem)
    return slot


def _join(slots: list[QueryWord], vocabulary: Vocabulary) -> None:
    """Match two words to the one that they make together, so that آيس كريم finds آيسكريم."""
    for first, second in pairwise(slots):
        if not (is_number(first.folded) or is_number(second.folded)):
            terms = vocabulary.terms(without_article(first.folded + second.folded))
            first.add(terms, Tier.AKIN)
            second.add(terms, Tier.AKIN)


@lru_cache(maxsize=32)
def _splits(folded: str) -> list[tuple[str, str]]:
    if is_number(folded) or is_listed(folded) or len(folded) > 24:
        return []
    core = without_article(folded)
    words = {core, *(other_consonants(core) if len(core) >= 6 else ())}  # ديلونقي, دي لونجي
    cuts = [(word[:at], word[at:]) for word in sorted(words) for at in range(2, len(word) - 1)]
    return [parts for parts in cuts if parts[0] != "ال"]


def _sure_terms(slot: QueryWord) -> list[str]:
    return [term for term, tier in slot.tiers.items() if tier < Tier.PREFIX]


def _complete(slot: QueryWord, vocabulary: Vocabulary, *, eager: bool) -> None:
    """Add the catalog's words that begin with this one.

    A prefix needs three letters. With `eager`, two are enough, unless they are a word in the
    lexicon, such as بن.
    """
    folded, known = slot.folded, slot.is_known
    if is_number(folded):
        return
    core = without_article(folded)
    begun = not known and not is_listed(core)
    short_is_enough = (begun and len(folded) > 3) or (eager and len(folded) > 1)
    if len(core) < 3 and (is_listed(core) or not short_is_enough):
        return
    for start, doubt in stems_of(folded).items():
        if start == core or (begun and (doubt == 0 or (len(start) >= 4 and not slot.tiers))):
            # Taking the first letter for a clitic as well is as bold as any typo.
            tier = Tier.POSSIBLE_TYPO if doubt == 2 else Tier.PREFIX
            for stem, term in vocabulary.remember(_completions, start, known):
                slot.add([term], tier, stem)


def _completions(vocabulary: Vocabulary, start: str, names_only: bool) -> list[tuple[str, str]]:
    return vocabulary.completions(start, names_only=names_only)
