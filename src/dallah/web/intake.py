"""The WSGI layer that lets a request in only if it is whole and within its size.

Django would take a body that a dropped connection cut short for the whole of it, and order to
half an address.
"""

import json
from collections.abc import Iterable
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.utils import translation
from django.utils.html import escape
from django.utils.translation import gettext as _

from dallah.web.limits import MAX_BACK_OFFICE_BODY, MAX_BODY, MAX_TARGET
from dallah.web.middleware import SAFE_HEADERS
from dallah.web.problems import PROBLEM_JSON, problem_body


class Intake:
    def __init__(self, app: WSGIApplication) -> None:
        self._app = app

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if len(path) + len(environ.get("QUERY_STRING", "")) > MAX_TARGET:
            return _refuse(HTTPStatus.REQUEST_URI_TOO_LONG, MAX_TARGET, path, start)
        if environ["REQUEST_METHOD"] in ("GET", "HEAD"):
            return self._app(environ, start)
        has_session = f"{settings.SESSION_COOKIE_NAME}=" in environ.get("HTTP_COOKIE", "")
        most = MAX_BACK_OFFICE_BODY if has_session and path.startswith("/admin/") else MAX_BODY
        with SpooledTemporaryFile(max_size=2**20) as body:
            if fault := _receive(environ, body, most):
                return _refuse(fault, most, path, start)
            environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())})
            body.seek(0)
            return self._app(environ, start)


def _receive(environ: WSGIEnvironment, body: IO[bytes], most: int) -> HTTPStatus | None:
    declared = environ.get("CONTENT_LENGTH", "")
    length = int(declared) if declared.isdecimal() else None  # a chunked body has none
    if length is not None and length > most:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    # No deadline here: Granian's read has none, and replying while another thread is still
    # waiting in it freezes the whole process. Stalled clients are for the proxy to cut off.
    while body.tell() <= most and (piece := environ["wsgi.input"].read(65536)):
        body.write(piece)
    if body.tell() > most:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    return None if length in (None, body.tell()) else HTTPStatus.BAD_REQUEST


def _refuse(status: HTTPStatus, most: int, path: str, start: StartResponse) -> list[bytes]:
    too_large = status != HTTPStatus.BAD_REQUEST

    def message(language: str) -> str:
        with translation.override(language):
            if not too_large:
                return _("Only part of this request arrived, so nothing was done. Send it again.")
            if most >= 2**20:
                size = _("%(size)s MB") % {"size": most // 2**20}
            else:
                size = _("%(size)s KB") % {"size": most // 2**10}
            return _("This request is over the limit of %(size)s. Send less at once.") % {
                "size": size
            }

    if path.startswith("/api/"):
        code = "too_large" if too_large else "incomplete_body"
        kind, body = PROBLEM_JSON, json.dumps(problem_body(status, code, message("en")))
    else:
        kind = "text/html; charset=utf-8"
        body = (
            '<!doctype html><meta name="viewport" content="width=device-width">'
            f'<p lang="ar" dir="rtl">{escape(message("ar"))}<p lang="en">{escape(message("en"))}'
        )
    headers = {"Content-Type": kind, "Cache-Control": "private, no-store"}
    start(f"{status.value} {status.phrase}", list((SAFE_HEADERS | headers).items()))
    return [body.encode()]
