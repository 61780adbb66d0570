"""Limiting how often a password may be tried."""

import math

from django.http import HttpRequest
from django.template.response import TemplateResponse
from django.utils.translation import ngettext

from dallah.infra.rate_limit import RateLimited
from dallah.shop.text import one_line
from dallah.web import limits
from dallah.web.backoffice.forms.base import Form, form_page


def count_attempt(request: HttpRequest, email: str) -> None:
    """Raises `RateLimited`. Call it before hashing the password, which is the costly part."""
    client, account = limits.client_of(request), one_line(email).lower()
    limits.SIGN_INS_BY_ADDRESS.hit(client)
    # The pair comes first, so that one address cannot use up the account's allowance.
    limits.SIGN_INS_BY_ACCOUNT_AND_ADDRESS.hit(f"{account} {client}")
    limits.SIGN_INS_BY_ACCOUNT.hit(account)


def too_many_attempts(
    request: HttpRequest, template: str, form: Form, limited: RateLimited
) -> TemplateResponse:
    minutes = math.ceil(limited.retry_after / 60)
    message = ngettext(
        "Too many attempts. Try again in %(minutes)s minute.",
        "Too many attempts. Try again in %(minutes)s minutes.",
        minutes,
    )
    form.add_error(None, message % {"minutes": minutes})
    response = form_page(request, template, form)
    response.status_code = 429
    response["Retry-After"] = limited.retry_after
    return response
