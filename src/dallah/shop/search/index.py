"""Writing the index, in the transaction that changes the products."""

from collections.abc import Collection, Iterable

from dallah.shop.search.analyser import code_term, terms_of
from dallah.shop.search.models import Document

MOST_TERMS = 2000


def document(document_id: int, *, names: str, codes: Iterable[str], text: str) -> Document:
    name_terms = terms_of(names) + [code_term(code) for code in codes if code]
    terms = dict.fromkeys(name_terms + terms_of(text)[:MOST_TERMS])
    return Document(id=document_id, names=" ".join(name_terms), terms=" ".join(terms))


def replace_documents(ids: Collection[int], documents: Iterable[Document]) -> None:
    """Drop whatever `ids` had, and index `documents`."""
    Document.objects.filter(pk__in=ids).delete()
    Document.objects.bulk_create(documents)
