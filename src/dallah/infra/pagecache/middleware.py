"""The WSGI middleware that serves cached pages, and caches the responses that allow it."""

import time
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from isal import isal_zlib

from dallah.infra.cdn.backends import cdns
from dallah.infra.pagecache.backends import page_store
from dallah.infra.pagecache.fragment_cache import FRAGMENT_CACHE, STAMP, FragmentCache
from dallah.infra.pagecache.pages import MemoryCache, Page, Stamp
from dallah.infra.pagecache.versions import EVERY_PAGE, slots_of
from dallah.infra.settings import settings

# An environ key: the original query string, for redirects that keep tracking parameters.
FULL_QUERY = "dallah.full_query"
# An environ key that tells outer middleware the result: HIT or MISS, as in X-Cache.
OUTCOME = "dallah.cache"

GZIP_LEVEL = 1  # about 12% larger than zlib's default level, in a fifteenth of the time

_PERSONAL = ("HTTP_COOKIE", "HTTP_AUTHORIZATION", "HTTP_ACCEPT_LANGUAGE", "HTTP_IF_NONE_MATCH")
_OURS = ("surrogate-key", "surrogate-control")
_NOT_KEPT = frozenset({*_OURS, "content-length"})


class _Reply(NamedTuple):
    status: str
    headers: list[tuple[str, str]]
    body: bytes


class PageCache:
    """Caches the responses of `app` that carry surrogate keys.

    `parameters_of(path)` names the query parameters that can change the page at `path`. It returns
    None for a personal path, which passes through untouched. For any other path the application
    sees no cookie and no other parameter, so neither can get into a cached page. Instances share
    pages only if they have the same `edition`. Of a parameter that is given several times, only
    the last value counts, unless it is `repeatable`.
    """

    def __init__(
        self,
        app: WSGIApplication,
        parameters_of: Callable[[str], Collection[str] | None],
        capacity: int,
        edition: str = "",
        repeatable: Collection[str] = (),
        *,
        is_sole_process: bool = False,
    ) -> None:
        self._app = app
        self._parameters_of = parameters_of
        self._edition = edition
        self._repeatable = repeatable
        # Without it, links are built from the Host header.
        self._by_host = not settings().public_url
        self._store = page_store(is_sole_process=is_sole_process)
        self.fragments = FragmentCache(self._store)
        self._cdn = next(iter(cdns()), None)
        self.memory = MemoryCache(capacity)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path, environ[FRAGMENT_CACHE] = environ["PATH_INFO"], self.fragments
        parameters = self._parameters_of(path)
        if parameters is None or environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return self._app(environ, start)
        query = environ.get("QUERY_STRING", "")
        query = query and _significant(query, parameters, self._repeatable)
        host = environ.get("HTTP_HOST") if self._by_host else ""
        # Only the last part can contain a newline, so different requests cannot have the same key.
        key = f"{self._edition}\n{environ['wsgi.url_scheme']}\n{host}\n{query}\n{path}"
        remembered = self.memory.get(key)
        if remembered and remembered.expires > time.time() and self._store.is_fresh(remembered):
            return self._send(remembered, "HIT", environ, start)
        return self._find_or_render(key, query, remembered, environ, start)

    def _find_or_render(
        self,
        key: str,
        query: str,
        remembered: Page | None,
        environ: WSGIEnvironment,
        start: StartResponse,
    ) -> Iterable[bytes]:
        with self._store.turn(key) as turn:
            if turn.found:
                self._remember(turn.found)
                return self._send(turn.found, "HIT", environ, start)
            # The previous thread may have cached one that the store does not hold.
            page = self.memory.get(key)
            if page and page is not remembered and self._is_fresh(page):
                return self._send(page, "HIT", environ, start)
            started = time.time()
            reply = self._render(environ, query, turn.stamp)
            if page := _page_from(reply, key, turn.stamp, started):
                self._remember(page)
                turn.keep(page)
        if page:
            return self._send(page, "MISS", environ, start)
        start(reply.status, [pair for pair in reply.headers if pair[0].lower() not in _OURS])
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [reply.body]

    def _remember(self, page: Page) -> None:
        """Keep only the gzipped body in memory.

        Browsers accept it, and it is a quarter of the size.
        """
        self.memory.put(page._replace(body=b""))

    def _plain(self, page: Page) -> bytes:
        """Decompress the body for a client without gzip, and cache it for the next one."""
        body = isal_zlib.decompress(page.gzipped, wbits=31)
        if self.memory.get(page.key) is page:
            self.memory.put(page._replace(body=body))
        return body

    def _is_fresh(self, page: Page) -> bool:
        return page.expires > time.time() and self._store.is_fresh(page)

    def _send(
        self, page: Page, outcome: str, environ: WSGIEnvironment, start: StartResponse
    ) -> list[bytes]:
        environ[OUTCOME] = outcome
        headers = [*page.headers, ("X-Cache", outcome)]
        # A render that raced a write must not be cached by the CDN, which may have had the purge
        # already.
        if self._cdn and (outcome == "HIT" or self._is_fresh(page)):
            seconds = max(0, int(page.expires - time.time()))
            headers += self._cdn.headers(page.surrogate_keys, seconds)
        if "HTTP_IF_NONE_MATCH" in environ and page.etag[2:] in environ["HTTP_IF_NONE_MATCH"]:
            start("304 Not Modified", headers)
            return []
        if _accepts_gzip(environ.get("HTTP_ACCEPT_ENCODING", "")[:200]):
            body = page.gzipped
            headers.append(("Content-Encoding", "gzip"))
        else:
            body = page.body or self._plain(page)
        headers.append(("Content-Length", str(len(body))))
        start("200 OK", headers)
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    def _render(self, environ: WSGIEnvironment, query: str, stamp: Stamp) -> _Reply:
        anonymous = environ | {"REQUEST_METHOD": "GET", "QUERY_STRING": query, STAMP: stamp}
        anonymous[FULL_QUERY] = environ.get("QUERY_STRING", "")
        for name in _PERSONAL:
            anonymous.pop(name, None)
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


def _page_from(reply: _Reply, key: str, stamp: Stamp, started: float) -> Page | None:
    named = {name.lower(): value for name, value in reply.headers}
    if reply.status[:3] != "200" or "surrogate-key" not in named or "set-cookie" in named:
        return None
    gzipped = isal_zlib.compress(reply.body, GZIP_LEVEL, wbits=31)
    etag = f'W/"{blake2b(gzipped, digest_size=12).hexdigest()}"'
    headers = [_shared(pair) for pair in reply.headers if pair[0].lower() not in _NOT_KEPT]
    return Page(
        key=key,
        stamp=stamp,
        slots=slots_of([EVERY_PAGE, *named["surrogate-key"].split()]),
        surrogate_keys=named["surrogate-key"],
        expires=started + int(named["surrogate-control"].removeprefix("max-age=")),
        etag=etag,
        headers=[*headers, ("ETag", etag), ("Vary", "Accept-Encoding")],
        body=reply.body,
        gzipped=gzipped,
    )


@lru_cache(maxsize=64)
def _shared(header: tuple[str, str]) -> tuple[str, str]:
    """Intern a header, so that cached pages share one copy of it."""
    return header


def _significant(query: str, parameters: Collection[str], repeatable: Collection[str]) -> str:
    raw = query.encode("latin-1", "replace").decode("utf-8", "replace")
    kept = {(n, v if n in repeatable else ""): (n, v) for n, v in parse_qsl(raw) if n in parameters}
    return urlencode(sorted(kept.values()))


@lru_cache(maxsize=64)
def _accepts_gzip(header: str) -> bool:
    for offer in header.lower().replace(" ", "").split(","):
        name, _, weight = offer.partition(";q=")
        if name == "gzip":
            return not weight or bool(weight.strip("0."))
    return False
