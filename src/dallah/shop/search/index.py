"""Writes the search index, inside the transaction that changes the products."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db import transaction

from dallah.infra.database.batches import Pace
from dallah.infra.database.locks import lock
from dallah.infra.database.rows import values_among
from dallah.infra.database.sql import on_sqlite
from dallah.infra.database.writes import insert_values
from dallah.infra.pagecache.purge import purge
from dallah.shop.search import vocabulary
from dallah.shop.search.analyser import VERSION, catalog_words, code_term
from dallah.shop.search.jobs import forget_words
from dallah.shop.search.meilisearch.jobs import note_changes
from dallah.shop.search.models import Document
from dallah.shop.search.queries import delete_documents, merge_segments
from dallah.shop.search.terms import HEAD, INDEX_KEY, TEXT, is_word, place_of

LONGEST_TEXT = 20_000  # characters
MOST_FORGOTTEN_AT_ONCE = 100  # each costs a search, so more are left to a job
WORTH_COMPACTING = 1000  # documents


class DocumentRow(NamedTuple):
    """The columns of a `Document`. Rows sort by their place."""

    place: int
    id: int
    version: int
    names: str
    terms: str


def document(
    document_id: int, *, names: str, codes: Iterable[str], text: str, brand: str = ""
) -> DocumentRow:
    """Build a product's index row. It runs no query, so it may be called before the transaction.

    The `brand` matches as well as a word of the names does, but does not make them longer.
    """
    words = catalog_words(names)
    place = place_of(document_id, len(words))
    if brand:
        words += [word for word in catalog_words(brand) if word not in words]
    terms = dict.fromkeys(words)
    parts = [*terms, HEAD + words[0]] if words else []
    parts += dict.fromkeys(map(code_term, filter(None, codes)))
    others = dict.fromkeys(catalog_words(text[:LONGEST_TEXT]))
    parts += [TEXT + word for word in others if word not in terms]
    return DocumentRow(place, document_id, VERSION, " ".join(words), " ".join(parts))


def replace_documents(ids: Collection[int], documents: Iterable[DocumentRow]) -> None:
    """Remove the documents with these `ids` from the index, and add `documents`."""
    new = set(documents)
    with transaction.atomic(savepoint=False):
        lock("search")
        old = set(values_among(Document, "id", ids, *DocumentRow._fields))
        # Sorted and batched: FTS5 flushes a segment per statement, and whenever the rowid falls.
        going, coming = sorted(old - new), sorted(new - old)
        if going:
            delete_documents([row[0] for row in going])
        insert_values(Document, DocumentRow._fields, coming)
        had, has = (_words_in(row[-1] for row in side) for side in (going, coming))
        if going or coming:
            purge([INDEX_KEY])
        note_changes({row[1] for row in (*going, *coming)})
        if has:
            vocabulary.add_terms(has, afresh=any(row[2] != VERSION for row in going))
        if len(gone := had - has) > MOST_FORGOTTEN_AT_ONCE:
            forget_words.enqueue(sorted(gone))
        elif gone:
            vocabulary.remove_unused_terms(gone)


def compact_index(written: int) -> None:
    """Merge SQLite's index if many documents were `written`: a term is sought in each segment."""
    if not on_sqlite() or written < WORTH_COMPACTING:
        return
    pace, begin, is_unfinished = Pace(), True, True
    while is_unfinished:
        with pace.transaction(pace.size):
            is_unfinished = merge_segments(pace.size, begin=begin)
        begin = False


def outdated_ids() -> list[int]:
    """Return the ids of documents that an older analyser version indexed, newest first."""
    ids = Document.objects.filter(version__lt=VERSION).values_list("pk", flat=True)
    return sorted(ids, reverse=True)


def _words_in(terms: Iterable[str]) -> set[str]:
    return set(filter(is_word, set(" ".join(terms).split())))
