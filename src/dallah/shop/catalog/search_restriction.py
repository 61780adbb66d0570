"""A listing's filters and order, in the form in which a search applies them to its matches."""

from collections.abc import Sequence

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from dallah.infra.database.sql import listed
from dallah.shop.catalog.browse import ORDERINGS, Filters, published_products
from dallah.shop.catalog.listing_queries import (
    ListingCounts,
    conditions_of,
    published_source,
    set_tests,
    sets_of,
    share_in,
)
from dallah.shop.catalog.models import Product
from dallah.shop.search.matches import Sql


class SearchRestriction:
    """See `search.matches.Restriction`. `counts` only choose a plan."""

    def __init__(self, filters: Filters, sort: str = "", counts: ListingCounts | None = None):
        self._filters, self._sets = filters, sets_of(filters, counts)
        self.order: Sequence[str] = ORDERINGS.get(sort, ())
        self.narrows = filters != Filters()
        self.share = share_in(self._sets) * _share_in_price_range(filters)

    def condition(self, product_id: str, tested: float) -> Sql:
        """The sets need only the id, so a product's own row is read last, if at all."""
        tests = set_tests(self._sets, product_id, tested)
        if own := conditions_of(self._filters):
            product = f"{published_source('product_by_id')} AND catalog_product.id = {product_id}"
            # As a value, so that PostgreSQL makes no join of it, and stops when it has enough.
            tests.append(f"(SELECT 1 FROM {product} AND {' AND '.join(own)}) IS NOT NULL")  # noqa: S608
        return Sql(" AND ".join(tests), self._parameters())

    def products(self, tested: float) -> QuerySet[Product]:
        products = published_products().order_by(*self.order)
        tests = set_tests(self._sets, "catalog_product.id", tested) + conditions_of(self._filters)
        if not tests:
            return products
        return products.filter(RawSQL(" AND ".join(tests), self._parameters(), BooleanField()))  # noqa: S611

    def candidates(self) -> tuple[int, Sql] | None:
        for smallest in self._sets[:1]:
            return smallest.size, Sql(smallest.members(), [listed(smallest.ids)])
        return None

    def _parameters(self) -> list[str]:
        return [listed(each.ids) for each in self._sets]


def _share_in_price_range(filters: Filters) -> float:
    """Guess that one bound keeps half of the products, and that a narrow range keeps fewer."""
    low, high = filters.min_price, filters.max_price
    if low and high:
        return max(0.5 * (1 - low / high), 0.01)
    return 0.5 if filters.by_price else 1
