from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django_tasks import task

from dallah.infra.database.batches import delete_in_batches
from dallah.shop.accounts.models import Invitation, LogEntry

LOG_LIFE = timedelta(days=365)


@task()
def prune_sessions() -> None:
    delete_in_batches(Session.objects.filter(expire_date__lt=timezone.now()))
    delete_in_batches(Invitation.objects.filter(expires_at__lt=timezone.now()))


@task()
def prune_log() -> None:
    delete_in_batches(LogEntry.objects.filter(created_at__lt=timezone.now() - LOG_LIFE))


@task()
def mail_invitation(
    invitation_id: str, shop_name: str, language: str, palette: dict[str, str]
) -> None:
    invitation = Invitation.objects.filter(pk=invitation_id).first()
    if invitation is None:  # accepted or withdrawn meanwhile
        return
    with translation.override(language):
        invitation.mail(
            invitation.path,
            shop_name=shop_name,
            palette=palette,
            heading=_("You are invited to join the shop's staff"),
            message=_("Choose a password to start. The link works once, for three days."),
            button=_("Accept the invitation"),
        )
