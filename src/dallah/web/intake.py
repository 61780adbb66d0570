"""The WSGI layer that lets a request in only if it is whole and within its size.

Django would take a body that a dropped connection cut short for the whole of it, and order to
half an address.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import DatabaseError, InterfaceError, close_old_connections
from django.http.cookie import parse_cookie
from django.utils import translation
from django.utils.translation import gettext as _

from dallah.infra.disk import is_disk_full
from dallah.web.bare_page import HTML, bare_page
from dallah.web.limits import MAX_BACK_OFFICE_BODY, MAX_BODY, MAX_TARGET
from dallah.web.middleware import SAFE_HEADERS
from dallah.web.problems import PROBLEM_JSON, problem_body

_CODES = {
    HTTPStatus.FORBIDDEN: "signed_out",
    HTTPStatus.BAD_REQUEST: "incomplete_body",
    HTTPStatus.SERVICE_UNAVAILABLE: "storage_full",
}


class Intake:
    def __init__(self, app: WSGIApplication) -> None:
        self._app = app

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if len(path) + len(environ.get("QUERY_STRING", "")) > MAX_TARGET:
            return _refuse(HTTPStatus.REQUEST_URI_TOO_LONG, MAX_TARGET, path, start)
        if environ["REQUEST_METHOD"] in ("GET", "HEAD"):
            return self._app(environ, start)
        session = parse_cookie(environ.get("HTTP_COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
        most, length = MAX_BODY, _declared_length(environ)
        if session and path.startswith("/admin/") and (length is None or length > MAX_BODY):
            if not _is_signed_in(session):
                return _refuse(HTTPStatus.FORBIDDEN, most, path, start)
            most = MAX_BACK_OFFICE_BODY
        with SpooledTemporaryFile(max_size=2**20) as body:
            if fault := _receive(environ, body, most):
                return _refuse(fault, most, path, start)
            environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(body.tell())})
            body.seek(0)
            return self._app(environ, start)


def _declared_length(environ: WSGIEnvironment) -> int | None:
    declared = environ.get("CONTENT_LENGTH", "")
    return int(declared) if declared.isdecimal() else None  # a chunked body has none


def _is_signed_in(session: str) -> bool:
    """Asked before a large body is read, so that strangers can hold neither a thread nor disk."""
    try:
        return "\0" not in session and SESSION_KEY in SessionStore(session)
    except (DatabaseError, InterfaceError):
        return True  # Django will meet the same failure, and has words for it
    finally:
        close_old_connections()  # or a pooled one would be held for the whole upload


def _receive(environ: WSGIEnvironment, body: IO[bytes], most: int) -> HTTPStatus | None:
    length = _declared_length(environ)
    if length is not None and length > most:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    # No deadline here: Granian's read has none, and replying while another thread is still
    # waiting in it freezes the whole process. Stalled clients are for the proxy to cut off.
    while body.tell() <= most and (piece := environ["wsgi.input"].read(65536)):
        try:
            body.write(piece)
            body.flush()
        except OSError as error:
            if not is_disk_full(error):
                raise
            with suppress(OSError):  # closing flushes again
                body.close()
            return HTTPStatus.SERVICE_UNAVAILABLE
    if body.tell() > most:
        return HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    return None if length in (None, body.tell()) else HTTPStatus.BAD_REQUEST


def _refuse(status: HTTPStatus, most: int, path: str, start: StartResponse) -> list[bytes]:
    code = _CODES.get(status, "too_large")

    def message() -> str:
        if code == "signed_out":
            return _("Nothing was saved, because you are signed out. Sign in and try again.")
        if code == "storage_full":
            return _("The server's disk is full")
        if code == "incomplete_body":
            return _("Only part of this request arrived, so nothing was done. Send it again.")
        if most >= 2**20:
            size = _("%(size)s MB") % {"size": most // 2**20}
        else:
            size = _("%(size)s KB") % {"size": most // 2**10}
        return _("This request is over the limit of %(size)s. Send less at once.") % {"size": size}

    if path.startswith("/api/"):
        with translation.override("en"):
            kind, body = PROBLEM_JSON, json.dumps(problem_body(status, code, message()))
    else:
        kind, body = HTML, bare_page(message)
    headers = {"Content-Type": kind, "Cache-Control": "private, no-store"}
    start(f"{status.value} {status.phrase}", list((SAFE_HEADERS | headers).items()))
    return [body.encode()]
