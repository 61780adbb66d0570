"""A listing's filters and order, in the form in which a search applies them to its matches."""

from collections.abc import Sequence

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from dallah.infra.database.sql import listed
from dallah.shop.catalog.browse import ORDERINGS, Filters, published_products
from dallah.shop.catalog.listing_queries import (
    ListingCounts,
    conditions_of,
    count_in_price_range,
    in_price_range,
    is_listed_in,
    is_worth_listing,
    own_row_tests,
    set_tests,
    sets_of,
    share_in,
)
from dallah.shop.catalog.models import Product
from dallah.shop.search.matches import Sql

# In a catalog of more products, a price range with fewer is listed, as a category would be. Testing
# every match of a common word against a range that few pass would cost far more.
FEW_PRODUCTS = 10_000


class SearchRestriction:
    """See `search.matches.Restriction`. `counts` only choose a plan."""

    def __init__(self, filters: Filters, sort: str = "", counts: ListingCounts | None = None):
        self._filters, self._sets = filters, sets_of(filters, counts)
        self.order: Sequence[str] = ORDERINGS.get(sort, ())
        self.narrows = filters != Filters()
        self._in_range: int | None = None  # how many products are in the price range, if few
        price_share = 0.5 if filters.by_price else 1
        if filters.by_price and counts and counts.smallest > FEW_PRODUCTS:
            size = count_in_price_range(filters, FEW_PRODUCTS)
            if size < FEW_PRODUCTS:
                self._in_range, price_share = size, max(size, 1) / counts.catalog
        self.share = share_in(self._sets) * price_share

    def condition(self, product_id: str, tested: float) -> Sql:
        """The sets need only the id, so a product's own row is read last, if at all."""
        tests = set_tests(self._sets, product_id, tested)
        if self._in_range is not None and is_worth_listing(self._in_range, tested):
            tests.insert(0, is_listed_in(product_id, in_price_range(self._filters)))
        tests += own_row_tests(self._filters, product_id)
        return Sql(" AND ".join(tests), self._parameters())

    def products(self, tested: float) -> QuerySet[Product]:
        products = published_products().order_by(*self.order)
        tests = set_tests(self._sets, "catalog_product.id", tested) + conditions_of(self._filters)
        if not tests:
            return products
        return products.filter(RawSQL(" AND ".join(tests), self._parameters(), BooleanField()))  # noqa: S611

    def candidates(self) -> tuple[int, Sql] | None:
        sets = [(each.size, Sql(each.members(), [listed(each.ids)])) for each in self._sets[:1]]
        if self._in_range is not None:
            sets.append((self._in_range, Sql(in_price_range(self._filters))))
        return min(sets, key=lambda pair: pair[0], default=None)

    def _parameters(self) -> list[str]:
        return [listed(each.ids) for each in self._sets]
