"""The format of index terms and of a document's place in the index, and search's surrogate keys."""

TEXT = "_"  # before a word that is only in the text; a word of the names has no mark
HEAD = "^"  # before the first word of the names, which usually says what the thing is
ID_BITS = 40
LARGEST_ID = (1 << ID_BITS) - 1
# Surrogate keys. Every cached answer to a search has both, and so has the index in memory.
INDEX_KEY = "search-index"  # purged when a document or the vocabulary changes
SYNONYMS_KEY = "synonyms"


def place_of(document_id: int, name_words: int) -> int:
    """Return a document's sort key among equal matches: shorter names first, then newer ids."""
    return (min(name_words, 60) << ID_BITS) + LARGEST_ID - document_id


def id_at(place: int) -> int:
    return LARGEST_ID - (place & LARGEST_ID)


def id_in_sql(place: str) -> str:
    """Return `id_at` as an SQL expression."""
    return f"({LARGEST_ID} - ({place} & {LARGEST_ID}))"


def sound_stem(key: str, *, arabic: bool) -> str:
    """Return the stem under which the vocabulary lists one script's words with this sound key."""
    return ("~" if arabic else "~~") + key


def is_word(term: str) -> bool:
    return term[0] not in "^#"
