"""A real Meilisearch, as this process's `DALLAH_SEARCH_URL`."""

from contextlib import contextmanager

import pytest

from dallah.cluster.local.services import Meilisearch
from dallah.cluster.local.supervisor import Supervisor
from dallah.shop.search.meilisearch import asking, client
from dallah.shop.search.meilisearch.feeding import feed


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


@pytest.fixture(params=["built-in", pytest.param("meilisearch", marks=pytest.mark.live)])
def each_engine(request, shop, configure, monkeypatch):
    """With Meilisearch, every search waits for the feed, and none may fall back."""
    if request.param == "built-in":
        yield
        return
    usable, ask, answers = asking.usable_mirror, asking._ask, []

    def fed():
        if not usable():
            feed()
        mirror = usable()
        assert mirror
        return mirror

    monkeypatch.setattr(asking, "usable_mirror", fed)
    monkeypatch.setattr(asking, "_ask", lambda *given: answers.append(ask(*given)) or answers[-1])
    monkeypatch.setattr(asking, "SEARCH_SECONDS", 30)
    with searching_with(request.getfixturevalue("meilisearch"), configure):
        yield
    assert None not in answers
