"""The WSGI layer that answers from stored pages."""

import gzip
import time
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from dallah.infra.pagecache.pages import Memory, Page, turn_to_render
from dallah.infra.pagecache.versions import EVERYTHING, Versions

# The query as the client sent it, for redirects that should keep its tracking parameters.
FULL_QUERY = "dallah.full_query"

_PERSONAL = ("HTTP_COOKIE", "HTTP_AUTHORIZATION", "HTTP_ACCEPT_LANGUAGE", "HTTP_IF_NONE_MATCH")
_NOT_STORED = ("surrogate-key", "surrogate-control", "content-length")


class _Reply(NamedTuple):
    status: str
    headers: list[tuple[str, str]]
    body: bytes


class PageCache:
    """Caches the replies of `app` that carry surrogate keys.

    `parameters_of(path)` names the query parameters that can change the page at `path`, or
    is `None` for a personal path, which passes through untouched. For any other path the
    application sees no cookie and no other parameter, so neither can get into a page.
    """

    def __init__(
        self,
        app: WSGIApplication,
        parameters_of: Callable[[str], Collection[str] | None],
        capacity: int,
    ) -> None:
        self._app = app
        self._parameters_of = parameters_of
        self._versions = Versions()
        self.memory = Memory(capacity)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        parameters = self._parameters_of(path)
        if parameters is None or environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return self._app(environ, start)
        query = _significant(environ.get("QUERY_STRING", ""), parameters)
        key = ascii((environ["wsgi.url_scheme"], environ.get("HTTP_HOST"), path, query))
        if page := self._fresh(self.memory.get(key)):
            return _send(page, "HIT", environ, start)

        with turn_to_render(key) as spool:
            if page := self._fresh(self.memory.get(key)) or self._fresh(spool.read(key)):
                self.memory.put(page)
                return _send(page, "HIT", environ, start)
            clock, started = self._versions.clock(), time.time()
            reply = self._render(environ, query)
            if page := self._page_from(reply, key, clock, started):
                self.memory.put(page)
                spool.write(page)
                return _send(page, "MISS", environ, start)
        start(reply.status, reply.headers)
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [reply.body]

    def _fresh(self, page: Page | None) -> Page | None:
        if page is None or page.expires <= time.time():
            return None
        return page if self._versions.unchanged_since(page.clock, page.slots) else None

    def _render(self, environ: WSGIEnvironment, query: str) -> _Reply:
        anonymous = {name: value for name, value in environ.items() if name not in _PERSONAL}
        anonymous[FULL_QUERY] = environ.get("QUERY_STRING", "")
        anonymous.update(REQUEST_METHOD="GET", QUERY_STRING=query)
        began: list[Any] = []
        chunks: list[bytes] = []

        def start(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Any:
            began[:] = status, headers
            return chunks.append

        result = self._app(anonymous, start)
        try:
            chunks.extend(result)
        finally:
            if hasattr(result, "close"):
                result.close()
        return _Reply(began[0], began[1], b"".join(chunks))

    def _page_from(self, reply: _Reply, key: str, clock: int, started: float) -> Page | None:
        named = {name.lower(): value for name, value in reply.headers}
        if reply.status[:3] != "200" or "surrogate-key" not in named or "set-cookie" in named:
            return None
        etag = f'W/"{blake2b(reply.body, digest_size=12).hexdigest()}"'
        headers = [pair for pair in reply.headers if pair[0].lower() not in _NOT_STORED]
        return Page(
            key=key,
            clock=clock,
            slots=self._versions.slots_of([EVERYTHING, *named["surrogate-key"].split()]),
            expires=started + int(named["surrogate-control"].removeprefix("max-age=")),
            etag=etag,
            headers=[*headers, ("ETag", etag), ("Vary", "Accept-Encoding")],
            body=reply.body,
            gzipped=gzip.compress(reply.body, compresslevel=6, mtime=0),
        )


def _significant(query: str, parameters: Collection[str]) -> str:
    if not query:
        return ""
    raw = query.encode("latin-1", "replace").decode("utf-8", "replace")
    return urlencode(sorted({n: v for n, v in parse_qsl(raw) if n in parameters}.items()))


def _send(page: Page, outcome: str, environ: WSGIEnvironment, start: StartResponse) -> list[bytes]:
    headers = [*page.headers, ("X-Cache", outcome)]
    if page.etag[2:] in environ.get("HTTP_IF_NONE_MATCH", ""):
        start("304 Not Modified", headers)
        return []
    body = page.body
    if _accepts_gzip(environ.get("HTTP_ACCEPT_ENCODING", "")[:200]):
        body = page.gzipped
        headers.append(("Content-Encoding", "gzip"))
    headers.append(("Content-Length", str(len(body))))
    start("200 OK", headers)
    return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]


@lru_cache(maxsize=64)
def _accepts_gzip(header: str) -> bool:
    for offer in header.lower().replace(" ", "").split(","):
        name, _, weight = offer.partition(";q=")
        if name == "gzip":
            return not weight or bool(weight.strip("0."))
    return False
