"""The middleware that makes cache misses queue, when rendering a page waits for no other server.

Such a render only computes, so running many at once gains nothing. But each one needs a SQLite
connection, and opening one costs as much as rendering four pages. Without the queue, the burst of
misses that follows a purge would open one for every thread, just when the CPU is shortest.
"""

import threading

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
    turns = threading.Semaphore(RENDERS_AT_ONCE)

    def middleware(request: HttpRequest) -> HttpResponseBase:
        has_turn = STAMP in request.META and turns.acquire(timeout=LONGEST_WAIT_SECONDS)
        try:
            return get_response(request)
        finally:
            if has_turn:
                turns.release()

    return middleware
