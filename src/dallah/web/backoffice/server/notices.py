"""What the dashboard and the server's page both say."""

from datetime import UTC, datetime, timedelta

from babel.dates import format_timedelta
from django.utils import timezone
from django.utils.translation import get_language

from dallah.infra.alerts.incidents import open_incidents
from dallah.infra.alerts.wording import WORDING
from dallah.infra.backups.status import status
from dallah.infra.mail import mail_is_sent


def server_notices() -> dict[str, object]:
    backups = status()
    return {
        "incidents": [
            {"wording": WORDING[kind], "began": ago(datetime.fromtimestamp(each.opened_at, UTC))}
            for kind, each in open_incidents().items()
        ],
        "mail_is_sent": mail_is_sent(),
        "backups": backups,
        "backup_age": ago(backups.last_good_at),
    }


def ago(moment: datetime | None) -> str:
    if moment is None:
        return ""
    past = min(moment - timezone.now(), -timedelta(minutes=1))
    return format_timedelta(past, threshold=1, add_direction=True, locale=get_language())
