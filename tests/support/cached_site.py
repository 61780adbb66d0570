"""An application that counts its renders, behind the page cache."""

import httpx
from django.db import transaction

from dallah.infra.pagecache.middleware import PageCache
from dallah.infra.pagecache.purge import purge

CACHEABLE = [("Surrogate-Key", "a b"), ("Surrogate-Control", "max-age=60")]


class Site:
    def __init__(self, capacity=2**20, edition="", **options):
        self.seen = []
        self.headers = CACHEABLE
        self.body = b"page " * 200
        self.while_rendering = lambda: None
        self.cache = PageCache(
            self, lambda path: None if path == "/mine" else {"q"}, capacity, edition, **options
        )
        self.http = httpx.Client(transport=httpx.WSGITransport(self.cache), base_url="http://x")

    def __call__(self, environ, start):
        self.seen.append(environ)
        body = self.body
        self.while_rendering()
        start("200 OK", list(self.headers))
        return [body]

    def outcome(self, path="/"):
        return self.http.get(path).headers.get("X-Cache")


def purge_now(*keys):
    with transaction.atomic():
        purge(keys)
