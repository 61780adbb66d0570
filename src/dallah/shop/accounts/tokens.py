"""API tokens. Only a digest is stored; a token is too random to need a slow hash."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.shop.accounts.models import ApiToken
from dallah.shop.accounts.roles import Role
from dallah.shop.refusal import BadInput, Conflict
from dallah.shop.text import one_line


def create_token(name: str, role: Role, days: int | None = None) -> str:
    name = one_line(name)
    if not 0 < len(name) <= 100:
        raise BadInput(_("A token's name must have 1 to 100 characters."), field="name")
    token = f"dallah_{secrets.token_urlsafe(32)}"
    expires_at = None if days is None else timezone.now() + timedelta(days=days)
    try:
        with transaction.atomic():
            ApiToken.objects.create(
                name=name, digest=_digest(token), role=role, expires_at=expires_at
            )
    except IntegrityError:
        raise Conflict(
            _("A token named %(name)s exists; revoke it first, or choose another name.")
            % {"name": name},
            field="name",
        ) from None
    return token


def revoke_token(name: str) -> None:
    if not ApiToken.objects.filter(name=one_line(name)).delete()[0]:
        raise Conflict(f"No token is named {one_line(name)}; `dallah token list` shows them all.")


def find_token(token: str) -> ApiToken | None:
    unexpired = ApiToken.objects.exclude(expires_at__lte=timezone.now())
    return unexpired.filter(digest=_digest(token)).first()


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()
