"""Every plan gives the same answer, however wrong the estimates that chose it."""

import random

import pytest
from django.db import connection

from dallah.infra.database.sql import fetch_all, on_sqlite
from dallah.shop.catalog import search_restriction
from dallah.shop.catalog.browse import Filters
from dallah.shop.catalog.listing_queries import ListingCounts
from dallah.shop.catalog.search_restriction import SearchRestriction
from dallah.shop.search import postgresql_queries, queries, sorting
from dallah.shop.search.find import search
from dallah.shop.search.matches import is_met
from dallah.shop.search.models import Document
from dallah.shop.search.postgresql_queries import Statistics, plans
from dallah.shop.search.terms import id_at
from tests.support import build
from tests.support.searching import stock

WORDS = "قهوة شاي هيل كوب دلة تمر".split()  # noqa: SIM905
PRICE_RANGES = [(None, None), (None, 200), (200, None), (150, 250), (400, 500)]

on_postgresql = pytest.mark.skipif(on_sqlite(), reason="FTS5 has one plan")


def one_word(*terms):
    return [[(frozenset(terms),)]]


def test_any_estimates_give_the_same_documents(shop, monkeypatch):
    pick, shelf, facts = random.Random(2), build.category(), {}
    for _ in range(40):
        price, shelves = pick.choice([100, 200, 300]), pick.choice([[], [shelf]])
        name = " ".join(pick.sample(WORDS, pick.randint(1, 4)))
        facts[build.product(name, price=price, categories=shelves).pk] = price, bool(shelves)
    documents = list(Document.objects.order_by("place"))
    monkeypatch.setattr(sorting, "ONE_IN", 2)

    def some_terms():
        return frozenset(pick.sample(WORDS, pick.randint(1, 2)))

    def some_way():
        return tuple(some_terms() for _ in range(pick.choice([1, 1, 2])))

    for _ in range(100):
        size = 10 ** pick.randint(1, 5)
        known = Statistics(size, {word: pick.choice([0.001, 0.05, 0.9]) for word in WORDS}, 0)
        for module in (postgresql_queries, sorting):
            monkeypatch.setattr(module, "statistics", lambda known=known: known)
        monkeypatch.setattr(sorting, "MOST_LOOKED_UP", pick.choice([0, 1000]))
        monkeypatch.setattr(search_restriction, "FEW_PRODUCTS", pick.choice([5, 50]))
        monkeypatch.setattr(sorting, "COMMON", pick.choice([3, 8000]))
        match = [[some_way() for _ in range(pick.randint(1, 2))] for _ in range(pick.randint(1, 2))]
        filters = Filters(pick.choice([(), (shelf.pk,)]), *pick.choice(PRICE_RANGES))
        counts = ListingCounts(size, size // pick.choice([1, 10, 1000]))
        among, limit = SearchRestriction(filters, "price-asc", counts), pick.choice([1, 5, 50])
        every = [
            (each.place, each.names)
            for each in documents
            if is_met(match, set(each.terms.split()))
            and (filters.min_price or 0) <= facts[each.pk][0] <= (filters.max_price or 300)
            and (facts[each.pk][1] or not filters.category_ids)
        ]
        by_price = sorted((id_at(place) for place, _ in every), key=lambda pk: (facts[pk][0], pk))

        assert list(queries.best_placed(match, limit, among).items()) == every[:limit]
        few = dict(every) if len(every) <= 4 else {}
        assert queries.survey(match, limit + 4, 4, among) == (min(len(every), limit + 4), few)
        assert sorting.first_in_order(match, among, limit) == by_price[:limit]


def test_names_that_all_begin_with_the_word_are_asked_for_once(
    shop, fixed_statistics, django_assert_num_queries
):
    stock(*(f"كوب {number}" for number in range(70)))

    with django_assert_num_queries(5):  # a code, synonyms, stems, the count, and the shortest
        assert len(search("كوب", limit=24).ids) == 24


@on_postgresql
def test_the_statistics_are_those_of_the_last_analysis(shop):
    stock(*(f"قهوة {'هيل' if number % 4 else 'شاي'}" for number in range(40)))
    connection.cursor().execute("ANALYZE search_document")
    postgresql_queries._statistics.cache_clear()

    known = postgresql_queries.statistics()

    assert (known.documents, known.shares["قهوة"], known.shares["شاي"]) == (40, 1, 0.25)


@on_postgresql
def test_a_rare_word_goes_to_the_index_and_a_common_one_is_read_only_so_far(shop, monkeypatch):
    stock(*(f"قهوة {number}" for number in range(300)))
    known = Statistics(2000, {"شاي": 0.5}, 0.0001)
    monkeypatch.setattr(postgresql_queries, "statistics", lambda: known)

    (rare,) = plans(one_word("هيل"), 5, None, in_order=True)
    reading, by_index = plans(one_word("شاي"), 5, None, in_order=False)

    assert rare.text.lstrip().startswith("WITH found")
    assert by_index.text.lstrip().startswith("WITH found")
    plan = str(fetch_all(f"EXPLAIN ANALYZE {reading.text}", reading.parameters))
    assert f"Rows Removed by Filter: {reading.parameters[0]}'" in plan
    assert reading.parameters[0] < 300
