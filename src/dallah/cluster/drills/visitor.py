"""One browser: its own cookies, address and connections, and a note of every request."""

import itertools
import time
from collections.abc import Collection
from ipaddress import IPv4Address
from typing import Any, Self

import httpx

from dallah.cluster.drills.record import Exchange, Kind, Record

PATIENCE_SECONDS = 8  # with a form, before sending it again
GET_SECONDS = 20
KEEP_TRYING_SECONDS = 45
# Only ever a header's value, from the range kept for benchmarks. Rate limits tell people by it.
_FIRST_ADDRESS = IPv4Address("198.18.0.1")
_people = itertools.count()


class GaveUp(Exception):
    """A request went wrong, and the record already says so."""


class Visitor:
    def __init__(self, record: Record, url: str) -> None:
        self.record = record
        self.http = httpx.Client(
            base_url=url,
            headers={"Origin": url},
            trust_env=False,
            verify=False,  # noqa: S501 (plain HTTP on loopback, so no certificates are loaded)
        )
        self.become_someone_else()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def become_someone_else(self) -> None:
        self.number = next(_people) % 100_000
        self.http.cookies.clear()
        self.http.headers["X-Forwarded-For"] = str(_FIRST_ADDRESS + self.number)

    def get(
        self, url: str, kind: Kind = Kind.PAGE, expect: Collection[int] = (200,)
    ) -> httpx.Response:
        """Asked once: a reload would hide the failure."""
        reply, exchange = self._request(kind, "GET", url, expect, timeout=GET_SECONDS)
        if reply is None or not exchange.expected:
            raise GaveUp
        return reply

    def try_send(
        self, method: str, url: str, expect: Collection[int], **content: Any
    ) -> httpx.Response | None:
        """None if it was cut off or told to come back, after which one waits a moment."""
        reply, exchange = self._request(
            Kind.WRITE, method, url, expect, timeout=PATIENCE_SECONDS, **content
        )
        if exchange.expected:
            return reply
        if not (exchange.is_cut_off or exchange.is_clean_refusal):
            raise GaveUp
        time.sleep(0.5)
        return None

    def send(
        self, method: str, url: str, expect: Collection[int], **content: Any
    ) -> httpx.Response:
        """The same request again and again, as a reload sends it, until it is answered."""
        deadline = time.monotonic() + KEEP_TRYING_SECONDS
        while time.monotonic() < deadline:
            if (reply := self.try_send(method, url, expect, **content)) is not None:
                return reply
        self.record.surprises.append(f"{method} {url} got no answer in {KEEP_TRYING_SECONDS} s.")
        raise GaveUp

    def _request(
        self, kind: Kind, method: str, url: str, expect: Collection[int], **options: Any
    ) -> tuple[httpx.Response | None, Exchange]:
        if self.record.is_abandoned:  # the cluster's ports may soon be someone else's
            raise GaveUp
        began, what = self.record.now(), f"{method} {url}"
        reply: httpx.Response | None
        try:
            reply = self.http.request(method, url, **options)
        except httpx.RequestError:
            reply = None
        if reply is None:
            exchange = Exchange(kind, what, began, self.record.now(), status=0, expected=False)
        else:
            exchange = Exchange(
                *(kind, what, began, self.record.now()),
                status=reply.status_code,
                expected=reply.status_code in expect,
                retry_after="Retry-After" in reply.headers,
                served_by=reply.headers.get("X-Served-By", ""),
            )
        self.record.exchanges.append(exchange)
        return reply, exchange
