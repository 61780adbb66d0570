"""Keeps what listings sort and filter by in step with the products that it is derived from.

That data is the sort prices of products and variants, and the filter entries. An edit writes it
in its own transaction. An order does not: it holds stock rows, which come after product rows in
the lock order. It calls `refresh_after_commit` instead.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter

from django.db import transaction
from django.db.models import Count
from django.utils import timezone
from django_tasks import task

from dallah.infra.database.rows import new_row, values_among
from dallah.infra.database.writes import insert, update
from dallah.infra.outbox.models import Job
from dallah.infra.pagecache.purge import purge
from dallah.shop.catalog.filter_values import (
    Entry,
    ValueNames,
    entries_of,
    has_values,
    names_of_values,
)
from dallah.shop.catalog.models import FilterEntry, FilterValue, Product, SaleTerms, Variant
from dallah.shop.catalog.offer import place_in_price_order
from dallah.shop.catalog.queries import (
    delete_filter_entries,
    insert_filter_entries,
    listing_sources,
    lock_products,
    variants_of,
)
from dallah.shop.catalog.surrogate_keys import VARIANTS

PRICE_COLUMNS = ("sort_price", "price_spread", "reprice_at")
AUDITED_AT_ONCE = 500

_prices_of = attrgetter(*PRICE_COLUMNS)


class _Changes:
    """The differences between some products' stored listing data and what it should be now."""

    def __init__(
        self, product_ids: Collection[int], sale_terms: Mapping[int, list[SaleTerms]] | None = None
    ) -> None:
        self.products: list[Product] = []  # whose own columns differ
        self.variants: list[Variant] = []
        self.underived: set[int] = set()  # products from before this data existed
        self.due: set[int] = set()  # products whose sale has just started or ended
        products, now, entries = listing_sources(product_ids), timezone.now(), set()
        by_product: defaultdict[int, list[Variant]] = defaultdict(list)
        for variant in variants_of(products):
            by_product[variant.product_id].append(variant)
        for pk, variants in by_product.items():
            product = products[pk]
            stored, prices = (product.sale_terms, _prices_of(product)), _sort_prices(variants)
            if all(price is None for price in prices):
                self.underived.add(pk)
            if product.reprice_at and product.reprice_at <= now:
                self.due.add(pk)
            product.sale_terms = sale_terms[pk] if sale_terms else product.sale_terms
            sold_out = {variant.stock_id for variant in variants if variant.quantity == 0}
            place_in_price_order(product, variants, now, sold_out)
            if stored != (product.sale_terms, _prices_of(product)):
                self.products.append(product)
            pairs = zip(variants, prices, strict=True)
            self.variants += [variant for variant, price in pairs if variant.sort_price != price]
            entries |= entries_of(product, variants)
        stored_entries = _stored_entries(product_ids)
        self.added, self.removed = entries - stored_entries, stored_entries - entries
        names = {pk: list(names_of_values(product)) for pk, product in products.items()}
        ids = {value.id for values in names.values() for value in values}
        known = {pk for (pk,) in values_among(FilterValue, "id", ids, "id")}
        self.unnamed = [
            (pk, v) for pk, values in names.items() for v in values if v.id not in known
        ]

    @property
    def product_ids(self) -> set[int]:
        return {
            *(product.id for product in self.products),
            *(variant.product_id for variant in self.variants),
            *(entry[0] for entry in self.added | self.removed),
            *(pk for pk, _value in self.unnamed),
        }

    def save(self) -> None:
        update(self.products, only=("sale_terms", *PRICE_COLUMNS))
        update(self.variants, only=("sort_price",))
        delete_filter_entries(self.removed)
        insert_filter_entries(self.added)
        values = sorted(_merge_names(value for _pk, value in self.unnamed).values())
        rows = [FilterValue(**value._asdict()) for value in values]
        FilterValue.objects.bulk_create(rows, ignore_conflicts=True)


def save_filter_entries(
    products: Sequence[tuple[Product, list[Variant]]], stored_ids: Collection[int]
) -> bool:
    """Write the entries and the values' names of edited products, and return whether any changed.

    Hold the catalog lock.
    """
    products = [each for each in products if has_values(each[0])]
    wanted = {entry for product, variants in products for entry in entries_of(product, variants)}
    stored = _stored_entries(stored_ids)
    delete_filter_entries(stored - wanted)
    insert_filter_entries(wanted - stored)
    given = [value for product, _variants in products for value in names_of_values(product)]
    found = values_among(FilterValue, "id", {value.id for value in given}, *ValueNames._fields)
    known = set(map(ValueNames._make, found))
    changed = sorted(set(_merge_names([*known, *given]).values()) - known)
    insert([new_row(FilterValue, **value._asdict()) for value in changed], replace=True)
    return bool(changed) or stored != wanted


def refresh_listing_data(
    product_ids: Collection[int], sale_terms: Mapping[int, list[SaleTerms]] | None = None
) -> bool:
    """Derive these products' data again, optionally with new sales. Return whether any changed.

    The rows are locked before the stock is read, so of two concurrent calls the one that writes
    last has also read last.
    """
    lock_products(product_ids)
    changes = _Changes(product_ids, sale_terms)
    changes.save()
    return bool(changes.product_ids)


def refresh_after_commit(product_ids: Collection[int]) -> None:
    """Follow a stock item of each of these products, which has just sold out or come back.

    It makes a difference only to a product with several stock items. The work is done before the
    request is answered. The job finds nothing left, unless this process dies first.
    """
    variants = Variant.objects.filter(product_id__in=product_ids, product__shared_stock=False)
    several = variants.values("product_id").annotate(count=Count("pk")).filter(count__gt=1)
    if ids := sorted(several.values_list("product_id", flat=True)):
        follow_stock.enqueue(ids)
        transaction.on_commit(partial(follow_stock.call, ids), robust=True)


@task()
def follow_stock(product_ids: list[int]) -> None:
    for pk in product_ids:  # one row's lock at a time, so that it cannot deadlock with an edit
        with transaction.atomic():
            if refresh_listing_data([pk]):
                purge([VARIANTS])


def stale_product_ids() -> list[int]:
    """Return the products whose data differs from what it should be. It takes no lock."""
    return sorted(pk for ids in _all_product_ids() for pk in _Changes(ids).product_ids)


def wrong_product_ids() -> list[int]:
    """As `stale_product_ids`, without the products that a job is about to bring up to date."""
    wrong: list[int] = []
    for ids in _all_product_ids():
        changes = _Changes(ids)
        if suspects := changes.product_ids - changes.underived - changes.due:
            jobs = Job.objects.filter(task=follow_stock.module_path)
            for arguments in jobs.filter(ended_at=None).values_list("args", flat=True):
                suspects -= set(arguments[0])
            # A write may have come between the reads, so only what differs twice is wrong.
            wrong += sorted(_Changes(suspects).product_ids)
    return wrong


def _all_product_ids() -> Iterator[list[int]]:
    """Yield the ids in batches, with those of deleted products that have left entries behind."""
    products = Product.objects.values_list("pk", flat=True)
    entries = FilterEntry.objects.values_list("product_id", flat=True).distinct()
    ids = sorted({*products, *entries})
    for start in range(0, len(ids), AUDITED_AT_ONCE):
        yield ids[start : start + AUDITED_AT_ONCE]


def _sort_prices(variants: Iterable[Variant]) -> list[int | None]:
    return [variant.sort_price for variant in variants]


def _stored_entries(product_ids: Collection[int]) -> set[Entry]:
    columns = ("product_id", "value_id", "variant_id")
    return set(values_among(FilterEntry, "product_id", product_ids, *columns))


def _merge_names(values: Iterable[ValueNames]) -> dict[int, ValueNames]:
    """The last spelling of each value wins, but an English name is kept if it has none."""
    merged: dict[int, ValueNames] = {}
    for value in values:
        earlier = merged.setdefault(value.id, value)
        if earlier != value:
            merged[value.id] = value._replace(
                filter_name_en=value.filter_name_en or earlier.filter_name_en,
                name_en=value.name_en or earlier.name_en,
            )
    return merged
