"""Cleans and normalises text that people type, and picks between Arabic and English fields."""

import re
import unicodedata
from functools import lru_cache

from django.utils.translation import get_language

_DIGITS = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "01234567890123456789")
_SAME_LETTER = str.maketrans("ٱةىیېکہھە", "اهيييكههه")
# Controls, lone surrogates, and marks that steer direction. The joiners stay: emoji and
# Persian need them.
_UNWANTED = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff"
    "\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
_WORD = re.compile(r"[^\W\d_]+|\d+")
_NAME_MARKS = str.maketrans("٫−٪", ".-%", "'’®™")
# A word, a number with its sign, a closing minus as in `A-`, or any symbol but a separator.
_NAME_PART = re.compile(
    r"[^\W\d_]+|(?:(?<![^\s(])-)?\d+(?:[./]\d+)*|(?<=[\w ])-$|[^\w\s.,،;؛:/|()\[\]«»“”–—-]"
)
_ALREADY_BARE = re.compile("[ -~\u0621-\u063a\u0641-\u064a]*")
TATWEEL = "\u0640"


def ascii_digits(text: str) -> str:
    return text if text.isascii() else text.translate(_DIGITS)


def printable(text: str) -> str:
    """Remove control characters, lone surrogates and bidi marks."""
    return text if text.isprintable() else _UNWANTED.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def bare(text: str) -> str:
    """Remove vowel marks, tatweel and invisible characters. The letters are not changed."""
    if _ALREADY_BARE.fullmatch(text):
        return text
    composed = unicodedata.normalize("NFKC", ascii_digits(printable(text))).replace(TATWEEL, "")
    return "".join(c for c in composed if unicodedata.category(c) not in ("Mn", "Cf"))


def folded_words(text: str) -> list[str]:
    """The words of `text`, with spellings that people use interchangeably made equal."""
    return _WORD.findall(_folded(text))


@lru_cache(maxsize=4096)
def spelling_key(name: str) -> str:
    """Return a text that is the same for all spellings of a short name, such as a size or a brand.

    Case, hamzas, vowel marks, apostrophes, hyphens and the kind of digits make no difference.
    Signs and symbols do: `A+` is not `A`, and `-1.5` is neither `1.5` nor `1/5`.
    """
    plain = _folded(name.translate(_NAME_MARKS))
    return " ".join(_NAME_PART.findall(plain)) or one_line(name)


def _folded(text: str) -> str:
    # Decomposing turns a hamza on its seat, like an accent, into a mark that can be dropped.
    letters = unicodedata.normalize("NFD", bare(text).casefold())
    return "".join(c for c in letters if not unicodedata.combining(c)).translate(_SAME_LETTER)


def in_english() -> bool:
    return get_language() == "en"


def localized(main: str, english: str) -> str:
    """The merchant's text in the active language, or in the other where that one is empty."""
    return in_language(get_language(), main, english) if main and english else main or english


def in_language(language: str | None, main: str, english: str) -> str:
    return (english or main) if language == "en" else (main or english)
