import logging
from datetime import UTC, datetime, timedelta

from django.utils import timezone
from django_tasks import task

from dallah.infra.backups.models import BackupState
from dallah.infra.backups.status import record
from dallah.infra.refused import Refused
from dallah.infra.settings import settings

log = logging.getLogger(__name__)

# How long a new shop is left alone, and how long after one try the next may come.
PAUSE = timedelta(hours=1)


@task(queue_name="long")
def back_up_if_due() -> None:
    """A failure is recorded for the alerts, and a later round tries again."""
    now, state = timezone.now(), BackupState.objects.first()
    if not settings().backup_keep:
        return
    if state is None or state.watched_since is None:
        record(watched_since=now)
        return
    if now - (state.tried_at or state.watched_since) < PAUSE:
        return
    # Imported late, since every process imports this module.
    from dallah.infra.backups.config import backup_folder
    from dallah.infra.backups.make import one_at_a_time
    from dallah.infra.backups.names import name_at
    from dallah.infra.backups.routine import back_up, send_off_site

    unsent = None
    if (state.nightly_at or state.watched_since) >= _last_night(now):
        if not settings().backup_url or not state.nightly_at:
            return
        unsent = backup_folder() / name_at(state.nightly_at)
        # If it is on another machine, a round that falls to that one sends it.
        if (state.uploaded_at and state.uploaded_at >= state.nightly_at) or not unsent.exists():
            return
    if not BackupState.objects.filter(tried_at=state.tried_at).update(tried_at=now):
        return  # another worker was quicker
    try:
        with one_at_a_time():
            archive = unsent or back_up().path
            if settings().backup_url:
                send_off_site(archive)
    except Refused as refusal:
        log.error("The nightly backup is tried again in an hour: %s", refusal)


def _last_night(now: datetime) -> datetime:
    """Midnight in UTC is 02:00 in Cairo, 03:00 in Riyadh and 04:00 in Muscat."""
    return now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
