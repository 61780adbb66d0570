"""What the index holds: words, marked with where in a document they stand."""

TEXT = "_"  # before a word that is only in the text; a word of the names has no mark
HEAD = "^"  # before the first word of the names, which usually says what the thing is
ID_BITS = 40
LARGEST_ID = (1 << ID_BITS) - 1


def place_of(document_id: int, name_words: int) -> int:
    """The order among equal matches, which the index keeps: short names first, then the newest."""
    return (min(name_words, 60) << ID_BITS) + LARGEST_ID - document_id


def id_at(place: int) -> int:
    return LARGEST_ID - (place & LARGEST_ID)


def is_word(term: str) -> bool:
    return term[0] not in "^#"
