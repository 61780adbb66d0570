"""Django's session, CSRF, authentication and message middleware, which only the back office uses.

The CSRF check is a `process_view`, so it still refuses a POST to any view that is not exempt.
"""

from typing import Any

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import CsrfViewMiddleware
from django.utils.deprecation import MiddlewareMixin

STAFF_COOKIE = "staff"  # read by pixels.js; it grants nothing


class _BackOfficeOnly(MiddlewareMixin):
    def __call__(self, request: HttpRequest) -> Any:
        is_back_office = request.path_info.startswith("/admin")
        return super().__call__(request) if is_back_office else self.get_response(request)


class Sessions(_BackOfficeOnly, SessionMiddleware):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Set a cookie that tells the storefront's scripts that this browser is staff's."""
        response = super().process_response(request, response)
        if request.session.accessed and response.status_code < 500:
            if SESSION_KEY in request.session:
                response.set_cookie(STAFF_COOKIE, "1", settings.SESSION_COOKIE_AGE, samesite="Lax")
            elif STAFF_COOKIE in request.COOKIES:
                response.delete_cookie(STAFF_COOKIE)
        return response


class Csrf(_BackOfficeOnly, CsrfViewMiddleware):
    pass


class Authentication(_BackOfficeOnly, AuthenticationMiddleware):
    pass


class Messages(_BackOfficeOnly, MessageMiddleware):
    pass
