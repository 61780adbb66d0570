"""What a search asks of the index: the terms to match, and the products to keep to."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from django.db.models import QuerySet

from dallah.infra.database.sql import on_sqlite

# One way to match a word of the query: some term of each of these sets.
Way = tuple[frozenset[str], ...]
# A document matches if it has one of the ways of every word.
Match = Sequence[Sequence[Way]]


class Sql(NamedTuple):
    text: str
    parameters: Sequence[Any] = ()


class Restriction(Protocol):
    """A search's filters and order, which the catalog writes, since only it knows products.

    `tested` is about how many products will be tested. It only chooses the cheaper SQL.
    """

    order: Sequence[str]  # for `order_by`; empty to order by relevance
    narrows: bool  # False if it only sorts
    share: float  # about how much of the catalog passes

    def condition(self, product_id: str, tested: float) -> Sql:
        """Return the condition that the published product with this id, an expression, passes."""

    def products(self, tested: float) -> QuerySet[Any]:
        """Return the published products that pass, in `order`."""

    def candidates(self) -> tuple[int, Sql] | None:
        """Return the size and a query of some set of ids that includes all those that pass."""


def is_met(match: Match, terms: set[str]) -> bool:
    """True if a document with these terms matches. It mirrors the index's logic in Python."""
    return all(any(not any(map(terms.isdisjoint, way)) for way in ways) for ways in match)


def written(match: Match) -> str:
    """Write a match as an FTS5 query or a tsquery. Terms hold no quotes, so need no escaping."""
    quote, either, both = ('"', " OR ", " AND ") if on_sqlite() else ("'", " | ", " & ")

    def any_of(terms: frozenset[str]) -> str:
        return f"({either.join(quote + term + quote for term in sorted(terms))})"

    return both.join(
        f"({either.join(f'({both.join(map(any_of, way))})' for way in ways)})" for ways in match
    )
