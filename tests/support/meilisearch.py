"""A real Meilisearch, as this process's `DALLAH_SEARCH_URL`."""

import math
from contextlib import contextmanager

import pytest

from dallah.cluster.local.services import Meilisearch
from dallah.cluster.local.supervisor import Supervisor
from dallah.shop.search import memory_index
from dallah.shop.search.meilisearch import client, queries
from dallah.shop.search.meilisearch.sync import sync_mirror


@contextmanager
def searching_with(server, configure):
    configure(search_url=server.settings()["DALLAH_SEARCH_URL"])
    made = client.client()
    try:
        yield
    finally:
        made.close()
        client._connected.cache_clear()


@pytest.fixture(scope="session")
def meilisearch():
    with Supervisor() as supervisor:
        yield Meilisearch(supervisor).start()


@pytest.fixture(params=["database", "memory", pytest.param("meilisearch", marks=pytest.mark.live)])
def each_engine(request, shop, configure, monkeypatch):
    """With Meilisearch, every search waits for the feed, and none may fall back."""
    searches = 0 if request.param == "memory" else math.inf
    monkeypatch.setattr(memory_index, "SEARCHES_BEFORE_LOADING", searches)
    if request.param != "meilisearch":
        yield
        return
    usable, ask, answers = queries.usable_mirror, queries._ask, []

    def fed():
        if not usable():
            sync_mirror()
        mirror = usable()
        assert mirror
        return mirror

    monkeypatch.setattr(queries, "usable_mirror", fed)
    monkeypatch.setattr(queries, "_ask", lambda *given: answers.append(ask(*given)) or answers[-1])
    monkeypatch.setattr(queries, "SEARCH_SECONDS", 30)
    with searching_with(request.getfixturevalue("meilisearch"), configure):
        yield
    assert None not in answers
