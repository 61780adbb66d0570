"""From text to the terms that are indexed and asked for."""

from hashlib import blake2b

from dallah.shop.text import bare, folded_words

LONGEST_WORD = 40
_ARTICLES = ("وال", "بال", "لل", "ال")


def words_of(text: str) -> list[str]:
    return [word[:LONGEST_WORD] for word in folded_words(text)]


def readings(word: str) -> list[str]:
    """The word, and the word without its article: an extra reading, never a replacement."""
    for article in _ARTICLES:
        if word.startswith(article) and len(word) >= len(article) + 2:
            return [word, word[len(article) :]]
    return [word]


def terms_of(text: str) -> list[str]:
    return list(dict.fromkeys(term for word in words_of(text) for term in readings(word)))


def code_term(code: str) -> str:
    """A SKU or barcode as one term. It starts with a digit, so no word is a prefix of it."""
    return "0x" + blake2b(bare(code).strip().casefold().encode(), digest_size=8).hexdigest()


def matches_as_prefix(term: str) -> bool:
    """Numbers match whole, and so do short words: بن is not the start of بني."""
    return len(term) >= 3 and not term.isdigit()
