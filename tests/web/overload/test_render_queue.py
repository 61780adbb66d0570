import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from dallah.infra.pagecache.fragment_cache import STAMP
from dallah.web.overload import render_queue


class Views:
    """Each request stays in its view until `finish` is set."""

    def __init__(self):
        self.entered, self.finish = threading.Semaphore(0), threading.Event()

    def __call__(self, request):
        self.entered.release()
        self.finish.wait(60)
        if request.path == "/broken":
            raise ValueError
        return request.path


@pytest.fixture
def busy(rf, monkeypatch):
    """Two renders are under way. It yields the views, and a function that sends a request."""
    monkeypatch.setattr(connection, "vendor", "sqlite")
    monkeypatch.setattr(render_queue, "LONGEST_WAIT_SECONDS", 60)
    views = Views()
    middleware = render_queue.queue_renders(views)
    with ThreadPoolExecutor(3) as threads:

        def send(path, *, cacheable=True):
            return threads.submit(middleware, rf.get(path, **{STAMP: 1} if cacheable else {}))

        for _ in range(2):
            send("/broken")
            assert views.entered.acquire(timeout=30)
        yield views, send
        views.finish.set()


def test_a_third_render_waits_for_one_to_end_even_in_an_error(busy):
    views, send = busy

    third = send("/third")

    assert not views.entered.acquire(timeout=0.2)
    views.finish.set()
    assert third.result(30) == "/third"


def test_a_personal_page_never_waits(busy):
    views, send = busy

    send("/checkout", cacheable=False)

    assert views.entered.acquire(timeout=30)


def test_stuck_renders_hold_another_up_only_for_a_moment(busy, monkeypatch):
    views, send = busy
    monkeypatch.setattr(render_queue, "LONGEST_WAIT_SECONDS", 0.01)

    send("/third")

    assert views.entered.acquire(timeout=30)
