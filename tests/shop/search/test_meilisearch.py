"""When the copy is believed. `each_engine` holds its answers to the built-in index's tests."""

import pytest

from dallah.shop.search import queries
from dallah.shop.search.meilisearch import queries as meilisearch_queries
from dallah.shop.search.meilisearch import sync
from dallah.shop.search.meilisearch.client import client
from dallah.shop.search.meilisearch.jobs import feed_meilisearch
from dallah.shop.search.models import Mirror, Unmirrored
from tests.support import build
from tests.support.live import wait_for
from tests.support.meilisearch import searching_with
from tests.support.searching import found, stock

pytestmark = pytest.mark.live


@pytest.fixture
def ask(shop, meilisearch, configure, monkeypatch):
    """Returns what a query finds, and who answered."""
    by_database, plans = [], queries._plans  # which each of its searches calls
    monkeypatch.setattr(
        queries, "_plans", lambda *given, **named: by_database.append(1) or plans(*given, **named)
    )
    monkeypatch.setattr(meilisearch_queries, "SEARCH_SECONDS", 30)

    def answer(query):
        by_database.clear()
        return found(query), "database" if by_database else "meilisearch"

    with searching_with(meilisearch, configure):
        stock("إبريق شاي")
        feed_meilisearch.call()
        yield answer


def test_a_change_shows_at_once_and_reaches_the_copy_by_a_job(ask):
    (cup,) = stock("فنجان")
    assert ask("فناجين") == (["فنجان"], "database")
    build.run_jobs()
    assert ask("فناجين") == (["فنجان"], "meilisearch")

    stock("فنجان تركي")
    build.edit_product(cup, name="كوب")
    build.run_jobs()

    assert ask("فناجين") == (["فنجان تركي"], "meilisearch")


def test_a_deleted_document_is_not_found(ask):
    hidden, _ = stock("فنجان", "فنجان تركي")
    build.run_jobs()

    build.edit_product(hidden, status="draft")
    build.run_jobs()

    assert ask("فنجان") == (["فنجان تركي"], "meilisearch")


def test_a_lost_index_is_rebuilt_with_no_gap_and_no_change_missed(ask, monkeypatch):
    stock("دلة", "مبخرة")
    lost = f"/indexes/{Mirror.objects.get().index}"
    client().call("DELETE", lost)  # this only queues a task
    wait_for(lambda: not client().call("GET", lost))
    monkeypatch.setattr(sync, "AT_ONCE", 2)
    send, meanwhile = sync._Feeder._send, []

    def send_and_meddle(*given):
        if not meanwhile:
            stock("إبريق قهوة")
        meanwhile.append(ask("اباريق"))
        return send(*given)

    monkeypatch.setattr(sync._Feeder, "_send", send_and_meddle)
    Mirror.objects.update(revision="as after a restore")
    feed_meilisearch.call()

    both = ["إبريق قهوة", "إبريق شاي"]
    assert len(meanwhile) > 2
    assert all(answer == (both, "database") for answer in meanwhile)
    assert ask("اباريق") == (both, "meilisearch")
    assert len(client().call("GET", "/indexes")["results"]) == 1


def test_a_copy_of_another_moment_is_not_believed(ask):
    Mirror.objects.update(revision="as after a restore")

    assert ask("اباريق") == (["إبريق شاي"], "database")


def test_a_frozen_server_is_asked_once_and_catches_up_later(ask, meilisearch, monkeypatch, caplog):
    monkeypatch.setattr(meilisearch_queries, "SEARCH_SECONDS", 0.2)
    monkeypatch.setattr(client().breaker, "_pause", 600)
    meilisearch.freeze()
    try:
        assert ask("اباريق") == (["إبريق شاي"], "database")
        assert meilisearch_queries.usable_mirror() is None
        stock("دلة")
    finally:
        meilisearch.thaw()
    monkeypatch.setattr(meilisearch_queries, "SEARCH_SECONDS", 30)

    build.run_jobs()

    assert ask("دلة") == (["دلة"], "meilisearch")
    assert caplog.text.count("Meilisearch failed") == 1
    assert meilisearch.key not in caplog.text


def test_a_wrong_key_is_named(ask, meilisearch, configure, caplog):
    configure(search_url=f"http://:hunter2@{meilisearch.address}")

    assert ask("اباريق") == (["إبريق شاي"], "database")

    client().close()
    assert "refuses the key in DALLAH_SEARCH_URL" in caplog.text
    assert "hunter2" not in caplog.text


def test_without_the_setting_the_copy_is_forgotten(ask, configure):
    configure(search_url="")
    stock("دلة")

    build.run_jobs()

    assert (Mirror.objects.count(), Unmirrored.objects.count()) == (0, 0)
