from datetime import timedelta

import pytest
from django.utils import timezone

from dallah.shop.search import misses
from dallah.shop.search.jobs import prune_search
from dallah.shop.search.misses import note_miss, write_misses
from dallah.shop.search.models import Miss


@pytest.fixture
def counts(shop, monkeypatch):
    monkeypatch.setattr(misses, "_waiting", {})

    def written():
        write_misses()
        return dict(Miss.objects.values_list("query", "count"))

    return written


def test_spellings_add_up_and_noting_asks_no_database(counts, django_assert_num_queries):
    with django_assert_num_queries(0):
        for query in ("إبرة", "ابره", "!!", "buyer@example.com"):
            note_miss(query)
    assert counts() == {"إبرة": 2}

    note_miss("أبرة")

    assert counts() == {"إبرة": 3}


def test_a_flood_is_bounded_and_keeps_what_is_often_asked(counts, monkeypatch):
    monkeypatch.setattr(misses, "MOST_KEPT", 5)
    for query in ["إبرة", "إبرة", *map(str, range(1000))]:
        note_miss(query)

    assert len(misses._waiting) == misses.MOST_WAITING
    assert (len(counts()), counts()["إبرة"]) == (5, 2)


def test_old_ones_are_pruned(counts):
    for query, days in (("old", 91), ("new", 89)):
        last_at = timezone.now() - timedelta(days=days)
        Miss.objects.create(key=query, query=query, count=1, last_at=last_at)

    prune_search.call()

    assert counts() == {"new": 1}
