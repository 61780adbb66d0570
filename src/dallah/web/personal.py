"""Django's middleware for whoever is signed in. A public page sees no cookie, and passes it by."""

from typing import Any

from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest
from django.middleware.csrf import CsrfViewMiddleware
from django.utils.deprecation import MiddlewareMixin

from dallah.infra.pagecache.keeper import STAMP


class _Personal(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        return self.get_response(request) if STAMP in request.META else super().__call__(request)


class Sessions(_Personal, SessionMiddleware):
    pass


class Csrf(_Personal, CsrfViewMiddleware):
    pass


class Authentication(_Personal, AuthenticationMiddleware):
    pass


class Messages(_Personal, MessageMiddleware):
    pass
