"""Serves the product feeds. A reply is a whole feed with its length, or else an error."""

import gzip
import re
import threading
import time
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from weakref import WeakSet

from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from dallah.shop.feeds.serving import FeedEmpty, FeedNotReady, ask_for_feeds, is_ready, write_feed
from dallah.shop.feeds.vendors import VENDORS
from dallah.web.middleware.log_filter import ALREADY_LOGGED
from dallah.web.rate_limits import client_of

FIRST_WAIT_SECONDS = 20  # for the worker, which makes all but the largest feeds in that time
MOST_DOWNLOADS = 4  # in one process, since a client that reads slowly holds a thread
MOST_FOR_A_CLIENT = 2  # so that one slow client cannot keep the vendors out
_PIECE_BYTES = 2**20  # Granian buffers four pieces, so a small feed holds no thread
_ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))")

_downloads: "WeakSet[_Download]" = WeakSet()
_counting = threading.Lock()


class _Download:
    """A private copy of a feed, so that sending it needs no database and cannot be cut short."""

    def __init__(self, client: str, *, as_gzip: bool) -> None:
        self.client = client
        # The response closes it.
        self.file = SpooledTemporaryFile(_PIECE_BYTES, buffering=_PIECE_BYTES)  # noqa: SIM115
        self.as_gzip = as_gzip

    def __iter__(self) -> Iterator[bytes]:
        self.file.seek(0)
        source = self.file if self.as_gzip else gzip.GzipFile(fileobj=self.file, mode="rb")
        while piece := source.read(_PIECE_BYTES):
            yield piece

    def close(self) -> None:
        self.file.close()
        with _counting:
            _downloads.discard(self)


@require_safe
def feed(request: HttpRequest, vendor: str) -> HttpResponseBase:
    if vendor not in VENDORS:
        raise Http404
    as_gzip = bool(_ACCEPTS_GZIP.search(request.headers.get("Accept-Encoding", "")))
    client = client_of(request)
    with _counting:
        own = sum(each.client == client for each in _downloads)
        if len(_downloads) >= MOST_DOWNLOADS or own >= MOST_FOR_A_CLIENT:
            return _refusal(request, 429, "Too many feeds are being fetched. Try again shortly.")
        _downloads.add(download := _Download(client, as_gzip=as_gzip))
    try:
        return _send(request, vendor, download)
    except BaseException as error:
        download.close()
        if isinstance(error, FeedNotReady):
            return _refusal(request, 503, "The feed is being made. Try again in a minute.")
        if isinstance(error, FeedEmpty):
            reason = "No product can be listed. The back office's Product feeds page says why."
            return _refusal(request, 404, reason)
        raise


def _send(request: HttpRequest, vendor: str, download: _Download) -> StreamingHttpResponse:
    ask_for_feeds([vendor], fetching=True)
    deadline = time.monotonic() + FIRST_WAIT_SECONDS
    while not is_ready(vendor) and time.monotonic() < deadline:
        time.sleep(0.25)
    length = write_feed(vendor, download.file)
    headers = {"Content-Length": str(length), "Vary": "Accept-Encoding", "X-Robots-Tag": "noindex"}
    if download.as_gzip:
        headers |= {"Content-Encoding": "gzip", "Content-Length": str(download.file.tell())}
    if is_head := request.method == "HEAD":
        download.close()
    return StreamingHttpResponse(
        [] if is_head else download, content_type="application/xml; charset=utf-8", headers=headers
    )


def _refusal(request: HttpRequest, status: int, reason: str) -> HttpResponse:
    request.META[ALREADY_LOGGED] = True  # it is no fault of the server's
    headers = {"Retry-After": "60", "Content-Type": "text/plain; charset=utf-8"}
    return HttpResponse(f"{reason}\n", status=status, headers=headers)
