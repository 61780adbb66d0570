"""Sending a test message once, and keeping the cause if it fails."""

import smtplib
import socket
import ssl
from uuid import uuid4

from django.db import transaction
from django.utils.html import format_html
from django_tasks import task

from dallah.infra import outbound
from dallah.infra.mail import mail_is_sent, send_mail
from dallah.infra.smtp.models import Trial

Outcome = Trial.Outcome

# The first that fits counts, so each comes before the class that it extends.
_CAUSES: dict[type[Exception], Outcome] = {
    outbound.Refused: Outcome.PRIVATE,
    socket.gaierror: Outcome.UNKNOWN_HOST,
    ssl.SSLCertVerificationError: Outcome.CERTIFICATE,
    ssl.SSLError: Outcome.SECURITY,
    smtplib.SMTPNotSupportedError: Outcome.SECURITY,
    smtplib.SMTPAuthenticationError: Outcome.SIGN_IN,
    smtplib.SMTPSenderRefused: Outcome.SENDER,
    smtplib.SMTPRecipientsRefused: Outcome.RECIPIENT,
    smtplib.SMTPServerDisconnected: Outcome.UNREACHABLE,
    smtplib.SMTPException: Outcome.REJECTED,
    OSError: Outcome.UNREACHABLE,
    ValueError: Outcome.REJECTED,  # an address that SMTP cannot carry
}


def start_trial(*, to: str, sender_name: str, subject: str, text: str) -> None:
    """It replaces the trial before it."""
    with transaction.atomic():
        Trial.objects.all().delete()
        send_test_mail.enqueue(Trial.objects.create(to=to).pk, sender_name, subject, text)


@task()
def send_test_mail(trial_id: int, sender_name: str, subject: str, text: str) -> None:
    waiting = Trial.objects.filter(pk=trial_id, outcome=Outcome.WAITING)
    if (trial := waiting.first()) is None:
        return
    if not mail_is_sent():
        waiting.update(outcome=Outcome.NO_SERVER)
        return
    try:
        send_mail(
            key=f"test-{uuid4().hex}",
            sender_name=sender_name,
            to=[trial.to],
            subject=subject,
            text=text,
            html=format_html('<p dir="auto">{}</p>', text),
        )
    except tuple(_CAUSES) as error:
        cause = next(cause for kind, cause in _CAUSES.items() if isinstance(error, kind))
        waiting.update(outcome=cause, detail=str(error).replace("\0", "")[:500])
    else:
        waiting.update(outcome=Outcome.SENT)
