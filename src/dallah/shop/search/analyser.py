"""Tokenising and normalising text. The index stores words as written; `fold` unifies spellings."""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b

from dallah.shop.search.acronyms import is_letter_name

# Raise it with any change to what `words_of`, `fold`, `clitics.stems_of` (which reads
# `lexicon.is_listed`), `sounds.sound_keys` or `index.document` give. Each shop then indexes its
# products again as it starts.
VERSION = 3

# Vowel marks, tatweel, invisible characters and apostrophes: none of them ends a word.
SILENT = (
    "\u0300-\u036f\u0610-\u061a\u061c\u0640\u064b-\u065f\u0670\u06d6-\u06ed\u08d3-\u08ff"
    "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff'’"
)
_ARABIC = "\u0621-\u064a\u066e-\u06d3\u06d5\u06ee\u06ef\u06fa-\u06ff\u0750-\u077f"
_SILENT = re.compile(f"[{SILENT}]+")
# Normalising would turn these into a space inside a word, or into letters at its end.
_BEFORE_NORMALISING = re.compile("[\ufe70-\ufe7f\ufc5e-\ufc63™℠]")
_UNTIDY_NUMBER = re.compile(r"\d+(?:[.,٫٬]\d+)+|[^\D0-9]+")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[,٬]\d{3})+(?:[.٫]\d+)?")
_WORD = re.compile(rf"[{_ARABIC}]{{1,40}}|\d{{1,40}}(?:\.\d{{1,9}})?|[^\W\d_{_ARABIC}]{{1,40}}")
_PLAIN_WORD = re.compile("[\u0621-\u063a\u0641-\u064a]{1,40}|[a-z]{1,40}")
_LONGEST_REMEMBERED = 30  # characters
_TIMES = re.compile(r"(?<=\d) ?[xX] ?(?=\d)")  # 200x300 is also written with × or *
_SPELLINGS = "اٱٲٳ هةۃہھە يىیېےۍ ككکڪگڭ فڤ قڨ بپ جچ زژ تٹ دڈ رڑ نں وۆۇ"  # each group's first stays
_SAME_LETTER = {ord(letter): group[0] for group in _SPELLINGS.split() for letter in group}
_DRAWN_OUT = re.compile(r"([^\W\dل]|(?<!^)(?<!^[وا])ل)\1{2,}")  # جدييييد, but not لللحم
# Stop words. A match need not contain them, but ranks higher if it has them in the same place.
_SMALL_WORDS = frozenset(["و", "ال", "في", "فى", "من", "مع", "على", "عن", "إلى", "الى", "أو", "او"])
_SMALL_WORDS |= {"the", "of", "for", "and", "with", "in"}


def words_of(text: str) -> list[str]:
    """Split text into runs of Arabic letters, runs of other letters in lower case, and numbers."""
    return _WORD.findall(_UNTIDY_NUMBER.sub(_tidy_number, _plain(text)))


def catalog_words(text: str) -> list[str]:
    """As `words_of`, and faster for products' texts, which mostly repeat each other's words.

    No step of `words_of` looks across a space, so it can be given one piece at a time.
    """
    words: list[str] = []
    for piece in text.split(" "):
        words += _words_of_piece(piece) if len(piece) <= _LONGEST_REMEMBERED else words_of(piece)
    return words


@lru_cache(maxsize=8192)
def _words_of_piece(piece: str) -> tuple[str, ...]:
    return (piece,) if _PLAIN_WORD.fullmatch(piece) else tuple(words_of(piece))


def needed_words(query: str) -> list[str]:
    """Return the query's words without stop words, unless it has no others."""
    words = words_of(_TIMES.sub(" ", query))
    if _SMALL_WORDS.isdisjoint(words):
        return words
    spelled = [False, *(is_letter_name(fold(word)) for word in words), False]
    return [
        word
        for at, word in enumerate(words, 1)
        # Next to a letter's name, ال is L and في is V.
        if word not in _SMALL_WORDS or (spelled[at] and (spelled[at - 1] or spelled[at + 1]))
    ] or words


def fold(word: str) -> str:
    """Return the one normal form of all the spellings that people use interchangeably."""
    if word.isascii():
        return word
    # Decomposing turns a hamza on its seat, like an accent, into a mark that can be dropped.
    letters = _SILENT.sub("", unicodedata.normalize("NFD", word))
    plain = letters.translate(_SAME_LETTER).replace("يء", "ي").replace("ءا", "ا")
    return _DRAWN_OUT.sub(r"\1", plain)


def code_term(code: str) -> str:
    """Return the index term for a SKU or barcode. It can never equal a word's term."""
    plain = _plain(code).strip()
    if not plain.isascii():
        plain = _ascii_digits(plain)
    return "#" + blake2b(plain.encode(errors="replace"), digest_size=8).hexdigest()


def is_number(word: str) -> bool:
    return word[0].isdigit()


def is_arabic(word: str) -> bool:
    return "\u0621" <= word[0] <= "\u077f"


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower().replace("'", "")
    normal = unicodedata.normalize("NFKC", _BEFORE_NORMALISING.sub("", text))
    return _SILENT.sub("", normal.casefold())


def _ascii_digits(text: str) -> str:
    return _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text)


def _tidy_number(match: re.Match[str]) -> str:
    """Normalise a number: `١٫٥٠` and `1,5` are 1.5, `1,000` is 1000, `38,40,42` is three."""
    number = _ascii_digits(match[0])
    if _THOUSANDS.fullmatch(number):
        number = re.sub("[,٬]", "", number)
    parts = re.split("[.,٫٬]", number)
    if len(parts) != 2:
        return " ".join(parts)
    return f"{parts[0]}.{parts[1].rstrip('0')}".rstrip(".")
