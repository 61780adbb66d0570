"""Sends one email by SMTP or a mail service, or saves it as a file. Never call it in a request.

The operator's environment settings take precedence over the server that staff have set.
"""

import secrets
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from email.parser import BytesHeaderParser
from email.utils import formataddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.mail import EmailMultiAlternatives
from django.core.mail.backends.smtp import EmailBackend
from django.db import DatabaseError, InterfaceError
from django.utils.crypto import salted_hmac

from dallah.infra.crypto.encryption import decrypt_secret
from dallah.infra.database.rows import find
from dallah.infra.filesystem.data_folder import write_atomically
from dallah.infra.mail.models import MailServer, WorkingSettings
from dallah.infra.mail.services import send_by_service
from dallah.infra.mail.smtp_backend import GuardedBackend
from dallah.infra.network.public_url import public_url
from dallah.infra.settings import LOOPBACK, settings

TIMEOUT_SECONDS = 10


class _Email(EmailMultiAlternatives):
    def message(self, **options: Any) -> Any:
        """Left to choose a boundary, Python compiles a regular expression for each message."""
        made = super().message(**options)
        made.set_boundary(f"=_{secrets.token_hex(16)}")
        return made


def operators_setting() -> str:
    """Return the name of the environment setting that configures mail, or an empty string."""
    if settings().mail_service:
        return "DALLAH_MAIL_SERVICE"
    return "DALLAH_SMTP_URL" if settings().smtp_url else ""


def staff_server() -> MailServer | None:
    return None if operators_setting() else find(MailServer, 1)


def mail_is_configured() -> bool:
    """True if a mail server is configured. Without one, messages are saved as files."""
    return bool(operators_setting()) or MailServer.objects.exists()


def mail_has_worked() -> bool:
    """True if a message has been accepted with the current settings."""
    fingerprint = _fingerprint(staff_server())
    return mail_is_configured() and WorkingSettings.objects.filter(fingerprint=fingerprint).exists()


def send_mail(
    *,
    key: str,
    sender_name: str,
    to: list[str],
    subject: str,
    text: str,
    html: str,
    reply_to: str = "",
    headers: Mapping[str, str] | None = None,
    find_server: Callable[[], MailServer | None] = staff_server,
    note_success: bool = True,
) -> None:
    """Send an email that is identified by `key`.

    If it is sent again after a crash, it has the same Message-ID or replaces its own file. Unless
    `note_success` is true, nothing is written to the database.
    """
    server = find_server()
    sender = server.sender if server else _sender_address()
    message = _Email(
        subject=" ".join(subject.split()),
        body=text,
        from_email=formataddr((" ".join(sender_name.split()), sender)),
        to=to,
        reply_to=[reply_to] if reply_to else None,
        headers={
            "Message-ID": f"<{key}@{sender.rpartition('@')[2]}>",
            "Auto-Submitted": "auto-generated",
            **(headers or {}),
        },
    )
    message.attach_alternative(html, "text/html")
    if settings().smtp_url:
        _hand_over(message, EmailBackend(**smtp_options(settings().smtp_url)))
    elif service := settings().mail_service:
        send_by_service(message, service, settings().mail_service_key, TIMEOUT_SECONDS)
    elif server and server.service:
        send_by_service(message, server.service, decrypt_secret(server.password), TIMEOUT_SECONDS)
    elif server:
        _hand_over(message, GuardedBackend(server, TIMEOUT_SECONDS))
    else:
        write_atomically(settings().data / "mail" / f"{key}.eml", message.message().as_bytes())
        return
    if note_success:
        # A failure here would make the job send it again.
        with suppress(DatabaseError, InterfaceError):
            values = {"fingerprint": _fingerprint(server)}
            known = find(WorkingSettings, 1)
            if known is None or known.fingerprint != values["fingerprint"]:
                WorkingSettings.objects.update_or_create(pk=1, defaults=values)


def delete_mail_files(*, keys: Collection[str], to: Collection[str], among: str) -> None:
    """Delete saved emails whose key starts with one of `keys`.

    Also delete those whose key starts with `among`, if their recipient is in `to`.
    """
    for path in (settings().data / "mail").glob("*.eml"):
        with suppress(FileNotFoundError):
            if path.name.startswith(tuple(keys)) or (
                path.name.startswith(among)
                and BytesHeaderParser().parsebytes(path.read_bytes())["To"].strip() in to
            ):
                path.unlink()


def smtp_options(url: str) -> dict[str, Any]:
    """Parse an SMTP URL.

    `smtp` requires STARTTLS, unless the host is local or `?tls=off` is set.
    """
    parts = urlsplit(url)
    implicit_tls = parts.scheme == "smtps"
    plain = parts.query == "tls=off" or parts.hostname in LOOPBACK
    return {
        "host": parts.hostname,
        "port": parts.port or (465 if implicit_tls else 587),
        "username": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        "use_ssl": implicit_tls,
        "use_tls": not implicit_tls and not plain,
        "timeout": TIMEOUT_SECONDS,
    }


def _fingerprint(server: MailServer | None) -> str:
    given = settings()
    parts = [given.smtp_url, given.mail_service, given.mail_service_key, given.mail_from]
    if server:
        parts = [server.service, server.host, str(server.port), server.security, server.username]
        parts += [decrypt_secret(server.password), server.sender]
    return salted_hmac("mail settings", repr(parts), algorithm="sha256").hexdigest()


def _hand_over(message: EmailMultiAlternatives, backend: EmailBackend) -> None:
    try:
        backend.open()
        backend.send_messages([message])
    finally:
        with suppress(OSError):  # a failed QUIT must not make the job send it again
            backend.close()


def _sender_address() -> str:
    if settings().mail_from:
        return settings().mail_from
    account = unquote(urlsplit(settings().smtp_url).username or "")
    if "@" in account:
        return account
    host = urlsplit(public_url()).hostname or ""
    return f"shop@{host if host[-1:].isalpha() and ':' not in host else 'localhost'}"
