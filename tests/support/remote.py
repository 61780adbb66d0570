"""Another party's web server, on loopback."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Remote(ThreadingHTTPServer):
    """`replies[path]` is `(status, headers, body)`, or a function that writes to the socket."""

    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), _Handler)
        self.port = self.server_address[1]
        self.url = f"http://{address}:{self.port}"
        self.replies = {}
        self.requests = []
        self.headers = []  # of each request

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.command, self.headers["Host"], self.path, sent))
        self.server.headers.append(dict(self.headers))
        reply = self.server.replies.get(self.path, (404, {}, b""))
        with contextlib.suppress(ConnectionError):  # a client may hang up on purpose
            if callable(reply):
                reply(self.wfile)
                return
            status, headers, body = reply
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = answer  # noqa: N815

    def log_message(self, *args):
        pass
