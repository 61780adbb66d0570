import random
import sys
from functools import cache

import pytest
from django.db import transaction

from dallah.infra.pagecache.purge import purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.shop.catalog.editing import delete_products
from dallah.shop.search import memory_index, queries, vocabulary
from dallah.shop.search.find import find, search
from dallah.shop.search.memory_index import LARGEST, index_cache
from dallah.shop.search.models import Document, Synonyms
from dallah.shop.search.synonyms import delete_synonyms, save_synonyms
from dallah.shop.search.warming import warm_search
from tests.support import build
from tests.support.searching import found, stock

WORDS = "قهوة القهوة قهوجي بالهيل هيل شاي أكواب كوب جوال جراب سامسونج philips ايس كريم آيسكريم 200"


@pytest.fixture(autouse=True)
def _always_in_memory(shop, monkeypatch):
    monkeypatch.setattr(memory_index, "SEARCHES_BEFORE_LOADING", 0)


def test_a_new_query_needs_no_statement(django_assert_num_queries):
    stock("غسالة توشيبا", "ثلاجة صغيرة")
    coded = build.product("إبريق", sku="KT-100")
    save_synonyms(Synonyms(), "براد، ثلاجة")
    warm_search()

    with django_assert_num_queries(0):
        results = [
            search(q) for q in ("توشيبا غسالات", "toshiba", "غسالث", "توش", "kt-100", "زرافة")
        ]

    assert [each.count for each in results] == [1, 1, 1, 1, 1, 0]
    assert (results[2].corrected, results[4].ids) == ("غسالة", [coded.pk])


def test_it_answers_as_the_database_does(monkeypatch):
    chance, words = random.Random(4), WORDS.split()

    def some(most):
        return " ".join(chance.sample(words, chance.randint(1, most)))

    def mistyped():
        text = some(2)
        at = chance.randrange(len(text))
        return text[:at] + text[at + 1 :]

    stock(*(some(5) for _ in range(150)))
    for _ in range(10):
        build.product(some(2), description=f"<p>{some(6)} مطحنة</p>")
    save_synonyms(Synonyms(), "مجرشة بن، مطحنة")
    asked = [make() for make in (lambda: some(4), mistyped, lambda: some(1)[:3]) for _ in range(25)]
    asked += ["مجرشة البن", "samsung فيليبس", "قهوة زرافة هيل", "ri,m"]

    def answers():
        return [search(q, typing=at % 3 == 0, counting=True) for at, q in enumerate(asked)]

    first, remembered = answers(), answers()
    monkeypatch.setattr(index_cache, "get", lambda: None)

    assert first == remembered == answers()
    assert sum(bool(each.ids) for each in first) > 60


def test_every_change_to_the_index_shows_at_once():
    product = build.product("هيل")
    assert (found("هيل"), found("زعفران")) == (["هيل"], [])

    build.edit_product(product, name="زعفران")
    assert (found("هيل"), found("زعفران"), found("عصفر")) == ([], ["زعفران"], [])

    save_synonyms(group := Synonyms(), "عصفر، زعفران")
    assert found("عصفر") == ["زعفران"]
    delete_synonyms(group.pk)
    assert found("عصفر") == []

    delete_products([product.pk])
    assert find("زعفران") == []


def test_words_that_a_job_forgets_leave_the_memory():
    products = stock(*(f"صنف {number}" for number in range(150)))
    delete_products([each.pk for each in products[1:]])
    assert index_cache.get().terms_with_stem("7")

    build.run_jobs()

    assert not index_cache.get().terms_with_stem("7")


def test_it_outlives_a_change_of_price():
    product = build.product("هيل")
    loaded = index_cache.get()

    build.edit_product(product, variant={"price": 4321})

    assert loaded
    assert index_cache.get() is loaded


def test_an_edit_that_races_the_load_is_not_missed(monkeypatch):
    product, all_stems = build.product("هيل"), queries.all_stems

    def edit_meanwhile():
        build.edit_product(product, name="زعفران")
        return all_stems()

    with monkeypatch.context() as patch:
        patch.setattr(queries, "all_stems", edit_meanwhile)
        index_cache.load()

    assert found("زعفران") == ["زعفران"]


def test_a_transaction_sees_its_own_changes_and_leaves_none_behind():
    product = build.product("هيل")
    warm_search()

    with transaction.atomic():
        build.edit_product(product, name="زعفران")
        assert found("زعفران") == ["زعفران"]
        transaction.set_rollback(True)

    assert (found("هيل"), found("زعفران")) == (["هيل"], [])


def test_a_purge_of_everything_or_age_ends_it(monkeypatch):
    stock("هيل")
    warm_search()
    Document.objects.all().delete()  # as a restore or someone's own SQL would
    assert find("هيل")

    monkeypatch.setattr(memory_index, "TTL_SECONDS", 0)
    with transaction.atomic():
        purge(EVERYTHING)

    assert find("هيل") == []
    assert index_cache.get() is not index_cache.get()


def test_a_run_of_edits_does_not_load_it_each_time(monkeypatch):
    monkeypatch.setattr(memory_index, "SEARCHES_BEFORE_LOADING", 3)
    product, in_memory = build.product("هيل"), []

    for number in range(8):
        build.edit_product(product, name=f"هيل {number}")
        in_memory.append(bool(index_cache.get()))

    assert in_memory == [False, False, False, True] * 2


@pytest.mark.parametrize("limit", ["documents", "words", "term_bytes"])
def test_a_large_index_stays_in_the_database(monkeypatch, limit):
    stock("هيل", "شاي")
    assert index_cache.load()
    monkeypatch.setattr(memory_index, "LARGEST", LARGEST._replace(**{limit: 1}))

    assert (index_cache.load(), found("شاي")) == (None, ["شاي"])


def test_what_is_remembered_of_words_is_bounded(monkeypatch):
    monkeypatch.setattr(vocabulary, "MOST_REMEMBERED", 10)
    stock(*WORDS.split())

    assert all(find(word) for word in WORDS.split())
    assert 0 < len(index_cache.get().memo) <= 10


def test_warming_leaves_no_table_to_be_built_by_a_search():
    modules = [each for name, each in sys.modules.items() if name.startswith("dallah.shop.search.")]
    tables = {
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type(cache(int)))
        and each.cache_info().maxsize is None
        and each.__module__ == module.__name__
        and "meilisearch" not in each.__module__
    }
    for each in tables:
        each.cache_clear()

    warm_search()

    assert len(tables) > 5
    assert [each.__name__ for each in tables if not each.cache_info().currsize] == []
