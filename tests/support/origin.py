"""A stand-in for the shop behind a real proxy, which answers as a test tells it to."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dallah.cluster.parts.values import Address


class Origin:
    """`reply(request)` gives the status and headers, or None to hang up. The body is a count."""

    def __init__(self, reply=lambda request: (200, {})):
        self.reply, self.requests, self.health_checks = reply, [], []
        self.health = 200
        origin = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if self.path == "/health":
                    origin.health_checks.append(origin.health)
                    answer = origin.health_checks[-1], {}
                else:
                    origin.requests.append(self)
                    answer = origin.reply(self)
                if answer:
                    with suppress(ConnectionError):
                        self.answer(*answer)

            do_POST = do_GET  # noqa: N815

            def answer(self, status, headers):
                body = str(len(origin.requests)).encode()
                self.send_response(status)
                for name, value in (headers | {"Content-Length": len(body)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a health check ends with a reset
        self.address = Address(*self._server.server_address)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
