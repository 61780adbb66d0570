"""Sending one message, by SMTP or into the data folder. Call it from jobs only."""

from email.utils import formataddr
from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.mail import EmailMultiAlternatives
from django.core.mail.backends.smtp import EmailBackend

from dallah.infra.data_folder import write_whole
from dallah.infra.public_url import public_url
from dallah.infra.settings import settings

TIMEOUT_SECONDS = 10
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def send_mail(
    *,
    key: str,
    sender_name: str,
    to: list[str],
    subject: str,
    text: str,
    html: str,
    reply_to: str = "",
) -> None:
    """Send a message whose identity is `key`.

    Sent again after a crash, it replaces its own file, or carries the same Message-ID.
    """
    sender = _sender_address()
    message = EmailMultiAlternatives(
        subject=" ".join(subject.split()),
        body=text,
        from_email=formataddr((" ".join(sender_name.split()), sender)),
        to=to,
        reply_to=[reply_to] if reply_to else None,
        headers={
            "Message-ID": f"<{key}@{sender.rpartition('@')[2]}>",
            "Auto-Submitted": "auto-generated",
        },
    )
    message.attach_alternative(html, "text/html")
    if settings().smtp_url:
        EmailBackend(**smtp_options(settings().smtp_url)).send_messages([message])
    else:
        write_whole(settings().data / "mail" / f"{key}.eml", message.message().as_bytes())


def smtp_options(url: str) -> dict[str, Any]:
    """`smtps` is TLS from the start; `smtp` insists on STARTTLS unless local or `?tls=off`."""
    parts = urlsplit(url)
    implicit_tls = parts.scheme == "smtps"
    plain = parts.query == "tls=off" or parts.hostname in _LOOPBACK
    return {
        "host": parts.hostname,
        "port": parts.port or (465 if implicit_tls else 587),
        "username": unquote(parts.username or ""),
        "password": unquote(parts.password or ""),
        "use_ssl": implicit_tls,
        "use_tls": not implicit_tls and not plain,
        "timeout": TIMEOUT_SECONDS,
    }


def _sender_address() -> str:
    if settings().mail_from:
        return settings().mail_from
    account = unquote(urlsplit(settings().smtp_url).username or "")
    if "@" in account:
        return account
    host = urlsplit(public_url()).hostname or ""
    return f"shop@{host if host[-1:].isalpha() and ':' not in host else 'localhost'}"
