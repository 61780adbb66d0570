"""The middleware that makes cache misses queue, when rendering a page waits for no other server.

Such a render only computes, so running many at once gains nothing. But each one needs a SQLite
connection, and opening one costs as much as rendering four pages. Without the queue, the burst of
misses that follows a purge would open one for every thread, just when the CPU is shortest.
"""

from queue import Empty, SimpleQueue

from django.core.exceptions import MiddlewareNotUsed
from django.db import connection
from django.http import HttpRequest
from django.http.response import HttpResponseBase

from dallah.infra.pagecache.fragment_cache import STAMP
from dallah.infra.settings import settings
from dallah.web.middleware.defaults import Handler

RENDERS_AT_ONCE = 2  # so that one slow page holds nobody up
LONGEST_WAIT_SECONDS = 0.25  # after which a page is rendered out of turn


def queue_renders(get_response: Handler) -> Handler:
    if connection.vendor != "sqlite" or settings().cache_url or settings().search_url:
        raise MiddlewareNotUsed
    turns = SimpleQueue[None]()  # as a semaphore, since `threading`'s is written in Python
    for _ in range(RENDERS_AT_ONCE):
        turns.put(None)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if STAMP not in request.META:
            return get_response(request)
        try:
            turns.get(timeout=LONGEST_WAIT_SECONDS)
        except Empty:
            return get_response(request)
        try:
            return get_response(request)
        finally:
            turns.put(None)

    return middleware
