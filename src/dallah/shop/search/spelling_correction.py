"""Adds to a query's words the catalog words that they may be misspellings of."""

from collections.abc import Sequence

from dallah.shop.search.analyser import is_arabic
from dallah.shop.search.clitics import stems_of, without_article
from dallah.shop.search.lexicon import listed_among
from dallah.shop.search.plurals import guess_by_pattern, other_word_forms
from dallah.shop.search.thesaurus import (
    Kind,
    entry_of,
    headwords_among,
    is_everyday,
    is_thing,
    usual_forms,
)
from dallah.shop.search.tiers import QueryWord, Tier
from dallah.shop.search.typos import LIKELY, LONGEST, POSSIBLE, UNLIKELY, typo_candidates
from dallah.shop.search.vocabulary import Vocabulary

MOST_CORRECTED = 4  # words of one query
MOST_CORRECTIONS = 8  # of one word
TWO_SLIPS_FROM = 8  # letters


def add_corrections(slots: Sequence[QueryWord], vocabulary: Vocabulary, *, alone: bool) -> bool:
    """Add corrections to each word, and return whether any word gained a term.

    A word that is not `alone` may be corrected further, because the query's other words must match
    too.
    """
    before = sum(len(slot.tiers) for slot in slots)
    doubtful = [slot for slot in slots if len(slot.word) >= 3 and _may_be_typo(slot, alone)]
    for slot in doubtful[:MOST_CORRECTED]:
        slot.was_corrected = True
        real = vocabulary.remember(_real_guesses, slot.folded, slot.kind == Kind.NAME, alone)
        if not real and not slot.tiers and slot.kind == Kind.NAME:
            real = dict.fromkeys(_two_slips_away(slot.folded, vocabulary), UNLIKELY)
        _add(slot, real, vocabulary)
    return sum(len(slot.tiers) for slot in slots) > before


def forget_bold_corrections(slots: Sequence[QueryWord]) -> None:
    """Take back the corrections that were allowed only because every other word had to match."""
    for slot in slots:
        if slot.was_corrected and (slot.kind != Kind.NAME or len(slot.folded) <= 4):
            allowed = _guesses(slot.folded, alone=True) if slot.kind == Kind.NAME else {}
            slot.tiers = {
                term: tier
                for term, tier in slot.tiers.items()
                if tier < Tier.LIKELY_TYPO
                or slot.meant[term] in allowed
                or is_arabic(slot.meant[term]) != is_arabic(slot.word)
            }


def _may_be_typo(slot: QueryWord, alone: bool) -> bool:
    """A real word is taken as meant, unless the other words of the query confirm the correction."""
    if slot.continues_phrase:
        return False
    if slot.kind == Kind.THING:
        return not alone and not slot.is_known
    return slot.kind == Kind.NAME or (not alone and slot.kind in (Kind.NOUN, Kind.QUALIFIER))


def _real_guesses(
    vocabulary: Vocabulary, folded: str, is_name: bool, alone: bool
) -> dict[str, int]:
    """Return the guesses that are words of the catalog or the lexicon, each with its doubt."""
    guesses = _guesses(folded, alone=alone)
    if not is_name:  # a real word may be a slip for another, but not for a name
        guesses = {g: LIKELY for g in guesses if guesses[g] == LIKELY and is_everyday(g)}
    vocabulary.load(guesses)
    # The lexicon vouches for a word whose other forms alone are in the catalog.
    words = vocabulary.among(guesses) | listed_among(guesses)
    words |= {word for word in headwords_among(guesses) if len(word) > 4 and is_thing(word)}
    return {word: guesses[word] for word in words}


def _guesses(folded: str, *, alone: bool) -> dict[str, int]:
    core = without_article(folded)
    if len(core) < 3:
        return {}
    found: tuple[set[str], ...] = (set(), set(), set())  # by doubt
    for stem, reading in stems_of(folded).items():
        length = min(len(stem), len(core)) + (not alone)
        if (reading == 2 and len(stem) < 4) or (len(stem) > len(core) and length < 4):
            continue
        for doubt, words in enumerate(typo_candidates(stem, length=length)):
            found[min(doubt + (reading == 2), UNLIKELY)].update(words)
            if doubt < UNLIKELY:
                found[doubt + 1].update(_plainer(words))
    found[LIKELY if len(core) > 3 else POSSIBLE].update(guess_by_pattern(core, loosely=True))
    guesses: dict[str, int] = {}
    for doubt in (UNLIKELY, POSSIBLE, LIKELY):
        guesses |= dict.fromkeys(found[doubt], doubt)
    return guesses


def _plainer(guesses: set[str]) -> set[str]:
    """Return simpler forms of guesses: the typo may be in the article, or in an unused plural."""
    longer = {guess for guess in guesses if len(guess) >= 6}
    plain = {without_article(guess) if "ل" in guess[:4] else guess for guess in longer}
    forms = {word[:-1] for word in plain if word[-1] == "s"}
    forms |= {word[:-2] + end for word in plain if word.endswith("ات") for end in ("", "ه")}
    return {form for form in (plain - longer) | forms if len(form) >= 4}


def _two_slips_away(folded: str, vocabulary: Vocabulary) -> list[str]:
    core = without_article(folded)
    if not TWO_SLIPS_FROM <= len(core) <= LONGEST:
        return []
    from rapidfuzz.distance import OSA  # few searches get here, and it takes memory

    near = vocabulary.similar_in_length(core)
    return [stem for stem in near if OSA.distance(core, stem, score_cutoff=2) <= 2]


def _forms(guess: str, doubt: int) -> set[str]:
    """Return a guess's other forms, and its synonyms if it is a likely one: موبيل finds جوال."""
    forms = guess_by_pattern(guess) | other_word_forms(guess)
    if doubt < UNLIKELY and len(guess) > 4 and is_thing(guess):
        forms |= {form for word in entry_of(guess).same for form in usual_forms(word)}
    return forms


def _add(slot: QueryWord, real: dict[str, int], vocabulary: Vocabulary) -> None:
    best = sorted(real, key=lambda g: (not vocabulary.terms(g), real[g], g))[:MOST_CORRECTIONS]
    forms = {guess: sorted(_forms(guess, real[guess])) for guess in best}
    vocabulary.load([*best, *(form for each in forms.values() for form in each)])
    for guess in best:
        # Reading a clitic into the catalog's word would be a second guess, unless it has the first.
        sure = any(doubt < 2 for doubt in vocabulary.terms(guess).values()) or is_everyday(guess)
        if sure:
            slot.add(vocabulary.terms(guess), Tier(Tier.LIKELY_TYPO + real[guess]), guess)
        for form in forms[guess] if sure else ():
            terms = vocabulary.sure_terms([form])
            slot.add(terms, Tier(Tier.LIKELY_TYPO + min(real[guess] + 1, UNLIKELY)), form)
