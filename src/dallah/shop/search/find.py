"""Answering a query, best match first."""

from collections.abc import Sequence

from dallah.shop.search.analyser import code_term, matches_as_prefix, readings, words_of
from dallah.shop.search.queries import candidates

LONGEST_QUERY = 200
MOST_WORDS = 12
MOST_RESULTS = 600


def find(query: str) -> list[int]:
    query = query[:LONGEST_QUERY]
    words = [readings(word) for word in words_of(query)[:MOST_WORDS]]
    if not words:
        return []
    code = code_term(query)

    def rank(candidate: tuple[int, str]) -> tuple[bool, int, int, int, int]:
        names = candidate[1].split()
        distance = sum(_distance(terms, names) for terms in words)
        length = sum(not name.startswith("0x") for name in names)
        # A name says what the thing is first: milk comes before a frother for milk.
        place = next((at for at, name in enumerate(names) if name in words[0]), length)
        return code not in names, distance, place, length, -candidate[0]

    ranked = sorted(candidates(words, code, MOST_RESULTS), key=rank)
    return [document_id for document_id, _ in ranked[:MOST_RESULTS]]


def _distance(terms: Sequence[str], names: list[str]) -> int:
    if terms[0] in names:
        return 0
    if terms[-1] in names:
        return 1
    if any(name.startswith(term) for term in terms if matches_as_prefix(term) for name in names):
        return 3
    return 10  # only in the description
