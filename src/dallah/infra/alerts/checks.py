"""The health checks behind the alerts.

Each returns one sentence for the operator, or an empty string if all is well. `was_open` says that
an incident is open, so that a check can demand a safer margin before it is closed.
"""

import os
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.conf import settings as django_settings
from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from dallah.infra.alerts.error_count import MINUTES, recent_errors
from dallah.infra.alerts.incidents import ZATCA_KINDS, IncidentKind
from dallah.infra.backups.config import backup_folder
from dallah.infra.backups.status import OVERDUE_AFTER, status
from dallah.infra.filesystem.permissions import explain_denial
from dallah.infra.mail.failures import mail_failures
from dallah.infra.outbox.hold import current_hold
from dallah.infra.outbox.models import Job, Schedule
from dallah.infra.settings import settings

LOW_SHARE = 0.1
PLENTY = 5 * 2**30  # this much free is enough, however large the disk
LATE = timedelta(minutes=5)
# Otherwise one old dead job would keep the incident open and hide later ones.
DEAD_COUNTS_FOR = timedelta(days=1)
BURST = 10


def disk(was_open: bool) -> str:
    margin = 1.25 if was_open else 1
    # Each folder may be on a separate disk.
    for folder in (settings().data, settings().data / "files", backup_folder()):
        try:
            found = os.statvfs(folder)
        except OSError:  # missing or unreadable, which the backup reports itself
            continue
        free, size = found.f_bavail * found.f_frsize, found.f_blocks * found.f_frsize
        if free < min(size * LOW_SHARE, PLENTY) * margin:
            return f"The disk of {folder} has {free // 2**20:,} MB free, of {size // 2**20:,} MB."
        if found.f_favail < min(found.f_files * LOW_SHARE, 10_000) * margin:
            return f"The disk of {folder} has room for only {found.f_favail:,} more files."
    return ""


def database(was_open: bool) -> str:
    try:
        Schedule.objects.exists()
    except (DatabaseError, InterfaceError) as error:
        return f"The database does not answer: {error}".splitlines()[0]
    # Only SQLite is checked, since a read-only PostgreSQL may be a healthy standby.
    if connection.vendor == "sqlite" and (path := connection.read_only_file()):  # type: ignore[attr-defined]
        return f"The database is read-only. Fix this and restart the shop: {explain_denial(path)}"
    return ""


def backup(was_open: bool) -> str:
    backups = status()
    if backups.last_error:
        return f"The last backup failed: {backups.last_error}"
    if backups.overdue and backups.last_good_at:
        return f"The last good backup is from {backups.last_good_at:%Y-%m-%d %H:%M} UTC."
    if backups.overdue:
        return "No backup has been taken yet."
    # An upload that hangs, or is killed, records no error.
    sent = backups.last_uploaded_at
    if backups.enabled and backups.off_site and sent and timezone.now() - sent > OVERDUE_AFTER:
        return f"The last off-site copy is from {sent:%Y-%m-%d %H:%M} UTC."
    return ""


def dead_jobs(was_open: bool) -> str:
    dead = Job.objects.filter(state=Job.State.DEAD, ended_at__gt=timezone.now() - DEAD_COUNTS_FOR)
    dead = dead.exclude(task__endswith=".send_test_alert")  # its sender sees the result already
    dead = dead.exclude(queue="downloads")  # the fault is the file's, or another server's
    # The job's error is left out: it may hold a customer's address, and alerts go to third parties.
    latest = dead.order_by("ended_at").last()
    return f"Jobs that gave up in the last day: {dead.count()}, lastly {latest}." if latest else ""


def late_jobs(was_open: bool) -> str:
    now, minutes = timezone.now(), LATE.seconds // 60
    recurring = Schedule.objects.filter(task__in=django_settings.SCHEDULED_JOBS)
    if recurring.filter(due_at__lt=now - LATE).exists():
        return f"No worker has started the recurring jobs for over {minutes} minutes."
    for queue in django_settings.TASKS["default"]["QUEUES"]:
        jobs = Job.objects.filter(queue=queue)
        late = jobs.filter(due_at__lt=now - LATE)
        if not late.exists():
            continue
        # An import can fill the other queues for hours, so they count as late only if they make no
        # progress.
        running = jobs.filter(state=Job.State.RUNNING, due_at__gt=now)
        just_done = jobs.filter(state=Job.State.DONE, ended_at__gt=now - LATE)
        if queue == "default" or not (running.exists() or just_done.exists()):
            return f"Jobs over {minutes} minutes late in the queue “{queue}”: {late.count()}."
    return ""


def late_events(was_open: bool) -> str:
    if not settings().events_url or current_hold():
        return ""
    from dallah.infra.events.backlog import longest_wait, why_late

    if (waited := longest_wait()) < LATE:
        return ""
    return f"Events have waited {waited // timedelta(minutes=1):,} minutes. {why_late()}"


def mail(was_open: bool) -> str:
    failures = mail_failures()
    if failures is None or not failures.is_outage:
        return ""
    # The text of the server's reply is left out, since it may hold a customer's address.
    cause, since = failures.cause or "unknown", f"{failures.since:%Y-%m-%d %H:%M} UTC"
    code = f" The mail server answered with status {failures.status}." if failures.status else ""
    return f"Emails that cannot be sent: {failures.count}, since {since}. Cause: {cause}.{code}"


def errors(was_open: bool) -> str:
    count = recent_errors()
    if count < (BURST // 3 if was_open else BURST):
        return ""
    return f"{count} requests failed with a server error in the last {MINUTES} minutes."


def e_invoices(kind: IncidentKind, was_open: bool) -> str:
    """This layer knows nothing of invoices, so a setting names the function that checks them."""
    troubles: dict[str, str] = import_string(django_settings.E_INVOICE_TROUBLES)()
    return troubles.get(kind, "")


CHECKS: dict[IncidentKind, Callable[[bool], str]] = {
    IncidentKind.DISK: disk,
    IncidentKind.DATABASE: database,
    IncidentKind.BACKUP: backup,
    IncidentKind.JOBS_DEAD: dead_jobs,
    IncidentKind.JOBS_LATE: late_jobs,
    IncidentKind.ERRORS: errors,
    IncidentKind.EVENTS_LATE: late_events,
    IncidentKind.MAIL: mail,
    **{kind: partial(e_invoices, kind) for kind in ZATCA_KINDS},
}
NEED_THE_DATABASE = (
    IncidentKind.BACKUP,
    IncidentKind.JOBS_DEAD,
    IncidentKind.JOBS_LATE,
    IncidentKind.EVENTS_LATE,
    IncidentKind.MAIL,
    *ZATCA_KINDS,
)
