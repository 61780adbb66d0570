"""Marking the words that matched, in the text as the merchant wrote it."""

import re
from collections.abc import Set

from markupsafe import Markup, escape

from dallah.shop.search.analyser import SILENT, words_of

# Whole words, with their vowel marks: a tag inside a word would break the joining of its letters.
_WRITTEN_WORD = re.compile(rf"(\d+(?:[.,٫٬]\d+)*|[^\W\d_](?:[^\W\d_]|[{SILENT}])*)")


def highlight(text: str, words: Set[str]) -> Markup:
    """`text`, escaped, with `<mark>` around each of a search's `Found.words`."""
    if not words:
        return escape(text)
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece)
        if at % 2 and not words.isdisjoint(words_of(piece))
        else piece
        for at, piece in enumerate(_WRITTEN_WORD.split(text))
    )
