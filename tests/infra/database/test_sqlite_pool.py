"""The SQLite connections that a server's threads share."""

import sqlite3

import pytest
from django.db import OperationalError, connection

from dallah.infra.database.sqlite import base
from dallah.infra.database.sqlite.pool import Pool


@pytest.fixture
def pool(monkeypatch):
    made = Pool()
    made.is_started = True
    monkeypatch.setattr(base, "pool", made)
    yield made
    made.close_idle()


@pytest.fixture
def new_thread(pool, tmp_path, django_db_blocker):
    """Give what each thread has of its own: Django's wrapper, with no connection yet."""
    place = {"NAME": tmp_path / "shop.sqlite3", "OPTIONS": {}, "CONN_MAX_AGE": None}
    made = []

    def make():
        made.append(base.DatabaseWrapper(connection.settings_dict | place, "pooled"))
        return made[-1]

    with django_db_blocker.unblock():
        yield make
        for each in made:
            each.close()


def serve_request(thread):
    thread.cursor().execute("SELECT 1")
    used = thread.connection
    thread.close_if_unusable_or_obsolete()
    return used


def test_threads_that_take_turns_use_one_connection(new_thread):
    threads = [new_thread() for _ in range(4)]

    assert len({serve_request(thread) for thread in threads * 2}) == 1


def test_a_burst_gets_more_and_only_the_one_still_in_use_is_kept(new_thread, pool, monkeypatch):
    now = [0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    threads = [new_thread() for _ in range(3)]
    for thread in threads:
        thread.ensure_connection()
    *spare, kept = map(serve_request, threads)

    now[0] = 60
    assert serve_request(threads[0]) is kept
    pool.close_idle(10)

    assert serve_request(threads[1]) is kept
    for closed in spare:
        with pytest.raises(sqlite3.ProgrammingError, match="closed"):
            closed.execute("SELECT 1")


def test_a_connection_in_a_transaction_is_not_lent(new_thread, pool):
    thread = new_thread()
    thread.cursor().execute("BEGIN")

    thread.close_if_unusable_or_obsolete()

    assert pool.take() is None
    assert thread.connection.in_transaction


def test_a_thread_that_closed_its_connection_sees_that_the_file_is_gone(new_thread, tmp_path):
    shopper, monitor = new_thread(), new_thread()
    monitor.cursor().execute("CREATE TABLE orders (id)")
    monitor.close()
    serve_request(shopper)

    (tmp_path / "shop.sqlite3").unlink()

    with pytest.raises(OperationalError, match="no such table"):
        monitor.cursor().execute("SELECT * FROM orders")
