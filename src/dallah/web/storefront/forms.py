"""Cross-site protection and input parsing for the storefront's forms."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.views.decorators.csrf import csrf_exempt

from dallah.infra.settings import settings
from dallah.shop.text import ascii_digits, one_line
from dallah.web.responses.bare_page import HTML

P = ParamSpec("P")
View = Callable[Concatenate[HttpRequest, P], HttpResponse]


def same_origin(view: View[P]) -> View[P]:
    """Refuse a POST that another site made. A cached page can hold no CSRF token."""

    @wraps(view)
    def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponse:
        if request.method == "POST" and not _is_same_origin(request):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return csrf_exempt(guarded)


def _is_same_origin(request: HttpRequest) -> bool:
    site: str | None = request.META.get("HTTP_SEC_FETCH_SITE")
    origin: str | None = request.META.get("HTTP_ORIGIN")
    if site not in (None, "same-origin", "none"):
        return False
    # Browsers send Origin with every POST. A client without it is no browser, so no CSRF risk.
    if origin is None or site == "same-origin":
        return True
    return origin == settings().public_url or origin.partition("://")[2] == request.get_host()


def whole_number(text: str | None) -> int | None:
    digits = ascii_digits(one_line(text or ""))
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 16 else None


def see_other(path: str) -> HttpResponse:
    return HttpResponseRedirect(path, status=303, content_type=HTML)
