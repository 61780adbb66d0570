"""Everyday shopping words: what kind of word each is, and which others mean the same.

The `_FILES` in `lexicon` hold them. A heading such as `[thing]` gives the `Kind` of
what follows, and commas and line ends part the entries. The words of an entry mean the same, and
`_` joins those of a phrase. In `عيش > خبز ارز`, the words before `>` may mean those after it, which
are searched for only if the query finds nothing without them. A word may be in several entries, and
has the kind of the first. Articles and regular forms are left out.

Under `[thing where كوع حنفية مغسلة]`, what follows `>` is meant only in a shop whose names have
several of the heading's words: سكر is a valve at a plumber's, and sugar anywhere else. An entry
there without `>` goes without saying in such a shop, as سيارة does among car parts.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from dallah.shop.search.analyser import fold, is_arabic, is_number
from dallah.shop.search.clitics import stems_of, without_article
from dallah.shop.search.lexicon import entries_in, forms_of, is_listed, is_unit

LONGEST_PHRASE = 3  # words
_FILES = ("goods.txt", "talk.txt", "trades.txt", "workshop.txt", "everyday.txt")
# Each ending, and what the headword may have in its place.
_ARABIC_ENDINGS = {"ه": ["", "ا"], "ات": ["ه", "", "ا"], "هات": [""], "ا": ["ه", "اء"]}
_ARABIC_ENDINGS |= {ending: ["ه"] for ending in ("تين", "تي")}
_ENGLISH_ENDINGS = {"s": [""], "es": [""], "ies": ["y"]}


class Kind(IntEnum):
    """What a word says about the product that is wanted, from the most to the least."""

    ACCESSORY = 0  # a thing that is made for another: جراب، شاحن
    THING = 1  # غسالة
    NAME = 2  # any word that no list has, such as a brand or a model
    FORM = 3  # a thing, unless it follows a name: كريم، بخاخ
    NOUN = 4  # any other word of the lexicon
    NUMBER = 5
    QUALIFIER = 6  # أسود، رجالي، للسفر
    GENERAL = 7  # علبة، جهاز, and units
    LETTER = 8
    FILLER = 9  # أبغى، سعر، أفضل


class TradeMeaning(NamedTuple):
    words: tuple[str, ...]  # none if the word goes without saying
    signs: tuple[str, ...]  # words by which a catalog of that trade is known


class Entry(NamedTuple):
    kind: Kind
    same: tuple[str, ...] = ()  # folded words and phrases, perhaps with this one among them
    loose: tuple[str, ...] = ()
    in_trades: tuple[TradeMeaning, ...] = ()


@cache
def _entries() -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    kind = Kind.THING
    signs: tuple[str, ...] = ()
    for text in entries_in(*_FILES):
        if text[0] == "[":
            heading, _, where = text.strip("[]").partition(" where ")
            kind, signs = Kind[heading.upper()], tuple(map(_key, where.split()))
            continue
        own, _, loose = (tuple(map(_key, side.split())) for side in text.partition(">"))
        if signs:
            new = Entry(kind, in_trades=(TradeMeaning(loose, signs),))
        else:
            new = Entry(kind, (), loose) if loose else Entry(kind, own)
        for key in own:
            found[key] = _merged(found[key], new) if key in found else new
    return found


def _merged(old: Entry, new: Entry) -> Entry:
    same, loose = old.same + new.same, old.loose + new.loose
    return Entry(old.kind, same, loose, old.in_trades + new.in_trades)


@cache
def _phrase_starts() -> frozenset[str]:
    """Return the first word of each phrase, and its first two words if it has more."""
    phrases = [key for key in _entries() if " " in key]
    return frozenset(key.rsplit(" ", cut)[0] for key in phrases for cut in range(1, LONGEST_PHRASE))


def word_set(words: str) -> frozenset[str]:
    return frozenset(map(fold, words.split()))


def _key(phrase: str) -> str:
    return " ".join(without_article(word) for word in fold(phrase).split("_"))


@lru_cache(maxsize=1024)
def headword_of(folded: str) -> str:
    """Return the form in which the lists have this word, or "" if they lack it."""
    return next((form for form in _plainer_forms(folded) if form in _entries()), "")


def _plainer_forms(folded: str) -> Iterator[str]:
    for stem, doubt in stems_of(folded).items():
        yield stem
        yield from forms_of(stem)
        if not is_listed(stem) and (doubt < 2 or len(stem) > 4):
            endings = _ARABIC_ENDINGS if is_arabic(stem) else _ENGLISH_ENDINGS
            for ending, others in endings.items():
                if stem.endswith(ending) and len(stem) >= len(ending) + 3:
                    yield from (stem.removesuffix(ending) + other for other in others)


@lru_cache(maxsize=1024)
def entry_of(folded: str) -> Entry:
    if is_number(folded):
        return Entry(Kind.NUMBER, loose=_entries().get(folded, Entry(Kind.NUMBER)).same)
    if len(folded) == 1:
        return Entry(Kind.LETTER)
    if is_unit(core := without_article(folded)) and core not in _entries():
        return Entry(Kind.GENERAL)
    if headword := headword_of(folded):
        return _entries()[headword]
    return Entry(Kind.NOUN if is_listed(core) else Kind.NAME)


def related_words(entry: Entry) -> list[str]:
    """Return what an entry's words may loosely mean, with the synonyms of all of those."""
    entries = _entries()
    near = [*entry.loose, *(word for same in entry.same for word in entries[same].loose)]
    return near + [same for word in (*near, *entry.same) for same in entries.get(word, entry).same]


def trade_meanings(entry: Entry) -> list[TradeMeaning]:
    """Return what an entry's words, or those that they may mean, stand for in one trade only."""
    entries = _entries()
    others = (entries[word] for word in (*entry.same, *entry.loose) if word in entries)
    return [meaning for each in (entry, *others) for meaning in each.in_trades]


def english_words() -> list[str]:
    """Return the single English words that name something."""
    return [
        word
        for word, entry in _entries().items()
        if word.isascii() and word.isalpha() and entry.kind <= Kind.NOUN
    ]


def is_everyday(folded: str) -> bool:
    """True if this is a real word that the lists know, and so neither a typo nor a name."""
    return entry_of(folded).kind != Kind.NAME


def headwords_among(words: Iterable[str]) -> set[str]:
    return _entries().keys() & words


def is_accessory(word: str) -> bool:
    """True if a word, as a catalog writes it, names a thing that is made for another."""
    return word in _accessories()


@cache
def _accessories() -> frozenset[str]:
    """Return the accessories' usual forms, with ة and ه: ranking has no time to fold each name."""
    words = (word for word, entry in _entries().items() if entry.kind == Kind.ACCESSORY)
    forms = {form for word in words for form in usual_forms(word)}
    return frozenset(forms | {re.sub("ه$", "ة", form) for form in forms})


def is_thing(word: str) -> bool:
    """True if this very form of a word names a thing that shops sell."""
    return word in _entries() and _entries()[word].kind <= Kind.THING


@lru_cache(maxsize=512)
def usual_forms(word: str) -> tuple[str, ...]:
    """Return a headword's commonest forms, without those that are headwords of their own."""
    forms = {word, *forms_of(word)}
    if not is_arabic(word):
        forms |= {word + "s", word + "es"} if len(word) > 2 else set()
    elif len(word) > 3 or (len(word) == 3 and (not is_listed(word) or word.endswith("ي"))):
        base = word.removesuffix("ات") if len(word) > 4 else word
        forms |= {base.removesuffix("ه") + ending for ending in ("ه", "ات")}
    own = (word, *forms_of(word))
    return tuple(form for form in forms if form in own or not (is_thing(form) or is_listed(form)))


def entries_of(folded: Sequence[str]) -> Iterator[tuple[range, Entry]]:
    """Yield the entry of each word of a query, and then that of each phrase in it."""
    yield from ((range(at, at + 1), entry_of(word)) for at, word in enumerate(folded))
    yield from phrases_in(folded)


def phrases_in(folded: Sequence[str]) -> Iterator[tuple[range, Entry]]:
    for start, word in enumerate(folded[:-1]):
        joined = without_article(word) + folded[start + 1]
        if len(joined) >= 6 and is_thing(joined):  # كي بورد
            yield range(start, start + 2), _entries()[joined]
        keys = {without_article(word), headword_of(word)}
        if is_arabic(word) and (first := entry_of(word)).kind <= Kind.THING:
            keys.update(first.same)  # a phrase is listed in one wording: ماطور موية is موتور ماء
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(folded))):
            if not (keys := keys & _phrase_starts()):
                break
            lasts = {without_article(folded[end]), headword_of(folded[end])}
            if is_arabic(folded[end]):
                lasts.update(filter(is_arabic, entry_of(folded[end]).same))
            lasts |= {last + "ه" for last in lasts}
            keys = {f"{key} {last}" for key in keys for last in lasts}
            for key in sorted(keys & _entries().keys()):
                yield range(start, end + 1), _entries()[key]
