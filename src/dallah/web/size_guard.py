"""The WSGI layer that refuses oversized requests before anything reads them."""

import json
from collections.abc import Iterable
from http import HTTPStatus
from io import BytesIO
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.utils import translation
from django.utils.html import escape
from django.utils.translation import gettext as _

from dallah.web.limits import MAX_BACK_OFFICE_BODY, MAX_BODY, MAX_TARGET
from dallah.web.middleware import SAFE_HEADERS
from dallah.web.problems import PROBLEM_JSON, problem_body


class SizeGuard:
    def __init__(self, app: WSGIApplication) -> None:
        self._app = app

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if len(path) + len(environ.get("QUERY_STRING", "")) > MAX_TARGET:
            return _refuse(HTTPStatus.REQUEST_URI_TOO_LONG, MAX_TARGET, path, start)
        if environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            takes_uploads = path.startswith("/admin/") and not path.startswith(_BEFORE_SIGN_IN)
            most = MAX_BACK_OFFICE_BODY if takes_uploads else MAX_BODY
            if _length(environ, most) > most:
                return _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, most, path, start)
        return self._app(environ, start)


_BEFORE_SIGN_IN = ("/admin/login/", "/admin/welcome/")


def _length(environ: WSGIEnvironment, most: int) -> int:
    declared = environ.get("CONTENT_LENGTH", "")
    if declared.isdecimal():
        return int(declared)
    # A chunked body has no length, and Django would take it for empty. Read it, up to the cap.
    body = BytesIO()
    while body.tell() <= most and (chunk := environ["wsgi.input"].read(65536)):
        body.write(chunk)
    length = body.tell()
    body.seek(0)
    environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(length)})
    return length


def _refuse(status: HTTPStatus, most: int, path: str, start: StartResponse) -> list[bytes]:
    def message(language: str) -> str:
        with translation.override(language):
            if most >= 2**20:
                size = _("%(size)s MB") % {"size": most // 2**20}
            else:
                size = _("%(size)s KB") % {"size": most // 2**10}
            return _("This request is over the limit of %(size)s. Send less at once.") % {
                "size": size
            }

    if path.startswith("/api/"):
        kind, body = PROBLEM_JSON, json.dumps(problem_body(status, "too_large", message("en")))
    else:
        kind = "text/html; charset=utf-8"
        body = (
            '<!doctype html><meta name="viewport" content="width=device-width">'
            f'<p lang="ar" dir="rtl">{escape(message("ar"))}<p lang="en">{escape(message("en"))}'
        )
    headers = {**SAFE_HEADERS, "Content-Type": kind, "Cache-Control": "private, no-store"}
    start(f"{status.value} {status.phrase}", list(headers.items()))
    return [body.encode()]
