"""Requests at a fixed rate, whatever the replies do.

A request's time counts from when it was due, so a stalled server cannot hide its queue by slowing
the generator. Bare sockets and epoll keep one core good for over 10,000 requests a second.
"""

import gc
import re
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

CONNECTIONS = 1000  # as a proxy would keep; when all are busy, requests wait for one
IDLE_SECONDS = 20  # the server closes a connection after 30
_LENGTH = re.compile(rb"\r\ncontent-length: (\d+)")


class Ask(NamedTuple):
    kind: str
    request: bytes
    status: int = 200
    # Reads the reply's head and body, and gives the same shopper's next request.
    then: Callable[[bytes, bytes], "Ask | None"] | None = None
    shows: bytes = b""  # a reply without it is stale


class Reply(NamedTuple):
    kind: str
    due: float  # seconds into the run
    seconds: float
    outcome: str  # hit, served, shed (503 with Retry-After), or what went wrong

    @property
    def is_good(self) -> bool:
        return self.outcome in ("hit", "served")


@dataclass(slots=True)
class _Line:
    socket: socket.socket
    ask: Ask | None = None
    due: float = 0
    received: bytes = b""


@dataclass
class Generator:
    port: int
    patience: float = 10  # seconds, after which a request has had no reply
    replies: list[Reply] = field(default_factory=list)
    _lines: dict[int, _Line] = field(default_factory=dict)
    _free: list[_Line] = field(default_factory=list)
    _waiting: deque[tuple[float, Ask]] = field(default_factory=deque)

    def run(self, plan: Iterator[tuple[float, Ask]]) -> list[Reply]:
        """Send the requests that `plan` yields in order, each at its given time."""
        gc.disable()  # a collection's pause would be counted against the server
        self._began = time.monotonic()
        try:
            with select.epoll() as self._poll:
                self._loop(plan)
        finally:
            gc.enable()
            for line in self._lines.values():
                line.socket.close()
        return self.replies

    def _now(self) -> float:
        return time.monotonic() - self._began

    def _loop(self, plan: Iterator[tuple[float, Ask]]) -> None:
        coming, sweep_at = next(plan, None), 1.0
        while coming or self._waiting or len(self._free) < len(self._lines):
            now = self._now()
            while coming and coming[0] <= now:
                self._waiting.append(coming)
                coming = next(plan, None)
            while self._waiting and (self._free or len(self._lines) < CONNECTIONS):
                self._send(*self._waiting.popleft())
            for number, _ in self._poll.poll(max(coming[0] - self._now(), 0) if coming else 0.05):
                self._receive(self._lines[number])
            if now > sweep_at:
                sweep_at = now + 1
                self._sweep(now)

    def _send(self, due: float, ask: Ask) -> None:
        try:
            line = self._free.pop() if self._free else self._connect()
        except OSError:
            self.replies.append(Reply(ask.kind, due, self._now() - due, "no connection"))
            return
        line.ask, line.due = ask, due
        try:
            line.socket.sendall(ask.request)
        except OSError:
            self._drop(line, "cut off")

    def _connect(self) -> _Line:
        line = _Line(socket.create_connection(("127.0.0.1", self.port), self.patience))
        line.socket.settimeout(None)
        self._lines[line.socket.fileno()] = line
        self._poll.register(line.socket, select.EPOLLIN)
        return line

    def _receive(self, line: _Line) -> None:
        try:
            piece = line.socket.recv(65536)
        except OSError:
            piece = b""
        if not piece or not (ask := line.ask):
            self._drop(line, "cut off")
            return
        line.received += piece
        head, gap, body = line.received.partition(b"\r\n\r\n")
        if not gap or (body := _whole(head, body)) is None:
            return
        now, outcome = self._now(), _outcome(head, body, ask)
        self.replies.append(reply := Reply(ask.kind, line.due, now - line.due, outcome))
        line.ask, line.received = None, b""
        self._free.append(line)
        if ask.then and reply.is_good and (following := ask.then(head, body)):
            self._waiting.append((now, following))

    def _sweep(self, now: float) -> None:
        for line in list(self._lines.values()):
            if now - line.due > (self.patience if line.ask else IDLE_SECONDS):
                self._drop(line, "no reply")
        while self._waiting and now - self._waiting[0][0] > self.patience:
            due, ask = self._waiting.popleft()
            self.replies.append(Reply(ask.kind, due, now - due, "no reply"))

    def _drop(self, line: _Line, why: str) -> None:
        if line.ask:
            self.replies.append(Reply(line.ask.kind, line.due, self._now() - line.due, why))
        else:
            self._free.remove(line)
        del self._lines[line.socket.fileno()]
        line.socket.close()


def _whole(head: bytes, body: bytes) -> bytes | None:
    if length := _LENGTH.search(head):
        return body if len(body) >= int(length[1]) else None
    if not body.endswith(b"0\r\n\r\n"):
        return None
    joined = b""
    while size := int((parts := body.partition(b"\r\n"))[0], 16):
        joined, body = joined + parts[2][:size], parts[2][size + 2 :]
    return joined


def _outcome(head: bytes, body: bytes, ask: Ask) -> str:
    status = int(head[9:12])
    if status == ask.status and ask.shows not in body:
        return "stale"
    if status == ask.status:
        return "hit" if b"\r\nx-cache: HIT" in head else "served"
    return "shed" if status == 503 and b"\r\nretry-after: " in head else f"status {status}"
