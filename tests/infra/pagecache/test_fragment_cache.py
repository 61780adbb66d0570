import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from dallah.infra.pagecache import fragment_cache
from dallah.infra.pagecache.fragment_cache import get_or_set, get_or_set_records
from tests.support.cached_site import Site, purge_now
from tests.support.valkey import valkey_for_shop


@pytest.fixture(params=["server", pytest.param("valkey", marks=pytest.mark.live)])
def site(request, shop, configure, tmp_path):
    if request.param == "valkey":
        with valkey_for_shop(tmp_path, configure):
            yield Site()
    else:
        yield Site()


@pytest.fixture(params=["/mine", "/page-{}"], ids=["personal", "public"])
def read(request, site):
    """Makes a request that reads a kept value, which is the number of its loads."""
    loads, requests, seen = count(1), count(), []

    def read(while_loading=lambda: None):
        def load():
            while_loading()
            return next(loads), ["menu"]

        site.while_rendering = lambda: seen.append(get_or_set(site.seen[-1], "name", load))
        site.http.get(request.param.format(next(requests)))
        return seen[-1]

    return read


def test_a_value_lasts_until_its_key_or_everything_is_purged(read):
    seen = [read(), read()]
    for key in ("other", "*", "menu", "fragments"):
        purge_now(key)
        seen += read(), read()

    assert seen == [1, 1, 1, 1, 1, 1, 2, 2, 3, 3]


def test_a_value_whose_load_raced_a_write_is_used_once(read):
    assert [read(lambda: purge_now("menu")), read(), read()] == [1, 2, 2]


def test_a_value_expires(read, monkeypatch):
    monkeypatch.setattr(fragment_cache, "TTL_SECONDS", 0)

    assert [read(), read()] == [1, 2]


def test_their_number_is_bounded(site, monkeypatch):
    monkeypatch.setattr(fragment_cache, "MAX_ENTRIES", 3)
    site.outcome()
    environ = site.seen[-1]

    for name in range(4):
        get_or_set(environ, name, lambda: ("first", []))

    assert [get_or_set(environ, name, lambda: ("again", [])) for name in (3, 0)] == [
        "first",
        "again",
    ]


def test_requests_that_miss_together_share_one_load(site, monkeypatch):
    monkeypatch.setattr(fragment_cache, "LOAD_WAIT_SECONDS", 30)
    site.outcome()
    environ, loads, began, may_end = site.seen[-1], count(1), threading.Event(), threading.Event()

    def load():
        began.set()
        may_end.wait(30)
        return next(loads), []

    with ThreadPoolExecutor() as threads:
        first = threads.submit(get_or_set, environ, "name", load)
        began.wait(30)
        second = threads.submit(get_or_set, environ, "name", load)
        threading.Timer(0.05, may_end.set).start()

    assert (first.result(), second.result()) == (1, 1)


@pytest.fixture
def loaded(site):
    """Makes a request that reads records, and returns the ids that it had to load."""
    requests = count()

    def loaded(*ids, while_loading=lambda: None):
        asked = []

        def load(missing):
            asked.extend(missing)
            while_loading()
            return {pk: (f"card {pk}", [f"product:{pk}"]) for pk in missing if pk}

        def read():
            found = get_or_set_records(site.seen[-1], "card", ids, load)
            assert found == {pk: f"card {pk}" for pk in ids if pk}

        site.while_rendering = read
        site.http.get(f"/page-{next(requests)}")
        return asked

    return loaded


def test_only_the_records_that_are_missing_are_loaded(loaded):
    assert [loaded(1, 2), loaded(2, 3, 0), loaded(3, 1, 0)] == [[1, 2], [3, 0], [0]]


def test_a_record_lasts_until_its_key_or_everything_is_purged(loaded):
    loaded(1, 2, 3)
    purge_now("product:2")
    assert [loaded(1, 3), loaded(2), loaded(2)] == [[], [2], []]
    purge_now("fragments")
    assert loaded(3) == [3]


def test_a_record_whose_load_raced_a_write_is_used_once(loaded):
    racing = loaded(1, while_loading=lambda: purge_now("product:1"))

    assert [racing, loaded(1), loaded(1)] == [[1], [1], []]


def test_the_oldest_records_make_room(loaded, monkeypatch):
    monkeypatch.setattr(fragment_cache, "MAX_RECORDS", 2)

    assert [loaded(1, 2, 3), loaded(3, 2, 1)] == [[1, 2, 3], [1]]
