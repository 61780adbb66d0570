"""Measures this process's request queue by sending probe requests through it.

Granian's queue is unbounded, and exposes neither its length nor a request's age. So a thread sends
small requests to its own process, and records how long they wait.
"""

import secrets
import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from dallah.web.overload.pressure import Pressure

OVERLOADED_EVERY_SECONDS = 0.01
CROWDED_EVERY_SECONDS = 0.1
# The connection is kept open, since an overloaded server may have no room for another.
IDLE_EVERY_SECONDS = 10
PATIENCE_SECONDS = 30

_HEADER = "HTTP_X_DALLAH_PROBE"
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # noqa: S104


class Probe:
    """The outermost WSGI layer, so that probes are in no metric or log."""

    def __init__(self, app: WSGIApplication, pressure: Pressure) -> None:
        self._app, self._pressure = app, pressure
        self._token = secrets.token_hex(16)
        self._taken = self._taken_before = 0
        self._was_probed = False

    def has_served(self) -> bool:
        return self._was_probed or self._taken > 0

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if _HEADER not in environ:
            self._taken += 1
            return self._app(environ, start)
        self._was_probed = True
        is_ours = environ[_HEADER] == self._token
        if is_ours:
            self._pressure.probe_arrived(self._taken - self._taken_before)
        start("204 No Content" if is_ours else "421 Misdirected Request", [])
        return []

    def start(self, address: str, port: int) -> None:
        where = (_LOOPBACK.get(address, address), port)
        threading.Thread(target=self._run, args=[where], name="queue-probe", daemon=True).start()

    def _run(self, where: tuple[str, int]) -> None:
        while True:
            pause = 1.0
            with suppress(OSError), socket.create_connection(where, PATIENCE_SECONDS) as line:
                while self._ask(line):
                    self._rest()
                pause = 0.02  # the kernel gave the connection to another of the port's processes
            self._pressure.probe_lost()
            time.sleep(pause)

    def _ask(self, line: socket.socket) -> bool:
        request = f"GET /health HTTP/1.1\r\nHost: probe\r\nX-Dallah-Probe: {self._token}\r\n\r\n"
        self._taken_before = self._taken
        self._pressure.probe_left()
        line.sendall(request.encode())
        reply = b""
        while b"\r\n\r\n" not in reply:
            if not (piece := line.recv(1024)):
                raise ConnectionResetError
            reply += piece
        return reply.startswith(b"HTTP/1.1 204")

    def _rest(self) -> None:
        pressure = self._pressure
        if pressure.is_calm:
            pressure.crowded.clear()
            time.sleep(CROWDED_EVERY_SECONDS)
            pressure.crowded.wait(IDLE_EVERY_SECONDS)
        else:
            time.sleep(OVERLOADED_EVERY_SECONDS)
