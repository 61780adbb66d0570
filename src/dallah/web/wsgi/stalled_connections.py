"""Sending a last reply to a client whose body has stalled, and then closing its connection.

Granian keeps such a connection open for as long as the client likes, and does not tell the
application which socket it is. So the socket is recognised by the reply itself: it is the one,
among those from the same address, to which that many bytes have just been written.
"""

import fcntl
import socket
import struct
import sys
import termios
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from math import inf
from pathlib import Path
from typing import NamedTuple

SERVER_HEADER_BYTES = 200  # at most: the status line, and the headers that outer layers add
LOOK_EVERY_SECONDS = 0.005
LOOKS = 200
_BYTES_ACKED = struct.Struct("120xQ")  # in Linux's `struct tcp_info`
_BYTES_RECEIVED = struct.Struct("128xQ")


class Connection(NamedTuple):
    descriptor: int
    peer: tuple[str, int]


class _Survey(NamedTuple):
    taken_at: float
    written: dict[Connection, int]  # the bytes written to each connection, until then


class AcceptedConnections:
    """Lists this process's client connections.

    Inspecting each takes several system calls, and a flood brings hundreds. So one thread inspects
    them at a time, and the other threads reuse its result.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last = _Survey(-inf, {})

    def written_to(self, peer: str, port: int, *, since: float) -> dict[Connection, int]:
        """The bytes written to each connection from `peer`, at some moment after `since`."""
        with self._lock:
            if self._last.taken_at < since:
                self._last = _Survey(time.monotonic(), {c: _written(c) for c in _accepted(port)})
            written = self._last.written
        address = _address(peer)
        return {each: count for each, count in written.items() if _address(each.peer[0]) == address}


class LastReply:
    """A WSGI reply, whose `close` ends the connection and so the read that waits on it.

    The request's thread must not go back to Granian before that read has ended. Granian would
    wait for it while holding the interpreter's lock, which freezes the whole process.
    """

    def __init__(
        self,
        body: bytes,
        header_bytes: int,
        reading: Future[bytes],
        written_before: dict[Connection, int],
    ) -> None:
        """`written_before` has the client's connections, from any moment of the stall."""
        self._body, self._reading, self._written_before = body, reading, written_before
        self._least_bytes = len(body) + header_bytes

    def __iter__(self) -> Iterator[bytes]:
        yield self._body

    def close(self) -> None:
        for _ in range(LOOKS):
            if wait([self._reading], LOOK_EVERY_SECONDS).done:
                return
            for connection, before in self._written_before.items():
                if 0 <= _written(connection) - before - self._least_bytes <= SERVER_HEADER_BYTES:
                    _shut_down(connection, socket.SHUT_RD)
                if self._reading.done():  # in a flood, it is among the first
                    return
        # The reply was never sent, because the client is not reading either. Its connections
        # cannot be told apart then, so all of them are closed.
        for connection in self._written_before:
            _shut_down(connection, socket.SHUT_RDWR)
        wait([self._reading])


def close_unused_connections(port: int) -> None:
    """Close the connections on which the client has never sent anything. Only Linux tells."""
    if sys.platform == "linux":
        for connection in _accepted(port):
            with suppress(OSError), _borrowed(connection.descriptor) as line:
                info = line.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _BYTES_RECEIVED.size)
                if _BYTES_RECEIVED.unpack(info) == (0,):
                    _shut_down(connection, socket.SHUT_RDWR)


def _accepted(port: int) -> Iterator[Connection]:
    for descriptor in sorted(int(path.name) for path in Path("/dev/fd").iterdir()):
        with suppress(OSError), _borrowed(descriptor) as line:
            if line.family in (socket.AF_INET, socket.AF_INET6) and line.getsockname()[1] == port:
                yield Connection(descriptor, line.getpeername()[:2])


@lru_cache(maxsize=1024)
def _address(text: str) -> IPv4Address | IPv6Address:
    return ip_address(text.partition("%")[0])


def _written(connection: Connection) -> int:
    """Return the bytes written to the connection so far. It is always 0 outside Linux."""
    if sys.platform == "linux":
        with suppress(OSError), _borrowed(connection.descriptor) as line:
            info = line.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _BYTES_ACKED.size)
            queued = fcntl.ioctl(line, termios.TIOCOUTQ, bytes(4))
            return int(_BYTES_ACKED.unpack(info)[0]) + int.from_bytes(queued, sys.byteorder)
    return 0


def _shut_down(connection: Connection, how: int) -> None:
    with suppress(OSError), _borrowed(connection.descriptor) as line:
        # Granian may have closed it meanwhile, and given its number to another connection.
        if line.family != socket.AF_UNIX and line.getpeername()[:2] == connection.peer:
            line.shutdown(how)


@contextmanager
def _borrowed(descriptor: int) -> Iterator[socket.socket]:
    """Wrap a file descriptor as a socket without owning it. Raises `OSError` if it is none.

    It is never duplicated: closing a duplicate of a SQLite file would drop this process's locks.
    """
    line = socket.socket(fileno=descriptor)
    try:
        yield line
    finally:
        line.detach()
