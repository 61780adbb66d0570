"""An application for Gunicorn and Uvicorn, whose workers each hold WORKER_MIB of their own."""

import os

BALLAST = os.urandom(1 << 20) * int(os.environ.get("WORKER_MIB", "0"))
os.write(1, b"ready\n")


def wsgi(environ, start_response):
    start_response("200 OK", [])
    return [b"ok"]


async def asgi(scope, receive, send):
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"ok"})
