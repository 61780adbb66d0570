"""The outbox's queries. Those that run for every job or poll are plain SQL, for speed."""

# ruff: noqa: S608 (only column names and this module's own fragments go into the statements)

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from dallah.infra.database.rows import Columns, db_value
from dallah.infra.database.sql import among, execute, fetch_all, listed, on_sqlite
from dallah.infra.outbox.models import Job, Restore

PATIENCE = timedelta(minutes=1)  # shorter failures may be only another service's restart

_RESTORE = Columns(Restore, "restore")
_JOB = Columns(Job, "job", without=("lease",))
# This uses min() because a prepared plan for EXISTS might scan the finished jobs too.
_IS_DUE = "(SELECT min(due_at) FROM outbox_job WHERE queue = %s AND due_at IS NOT NULL) <= %s"


def with_due_jobs(queues: Sequence[str]) -> list[str]:
    if not queues:
        return []
    now = db_value(Job, "due_at", timezone.now())
    sql = f"SELECT {', '.join([_IS_DUE] * len(queues))}"
    (answers,) = fetch_all(sql, [value for queue in queues for value in (queue, now)], prepare=True)
    return [queue for queue, is_due in zip(queues, answers, strict=True) if is_due]


def lock_due_jobs(queue: str, limit: int) -> list[Job]:
    """Lock and return the oldest due jobs, skipping those that another worker has locked."""
    locking = "" if on_sqlite() else "FOR UPDATE SKIP LOCKED"
    sql = f"""SELECT {_JOB.sql} FROM outbox_job job WHERE queue = %s AND due_at <= %s
        ORDER BY due_at LIMIT {limit:d} {locking}"""
    now = db_value(Job, "due_at", timezone.now())
    return [_JOB.of(row) for row in fetch_all(sql, [queue, now], prepare=True)]


def restores_on_hold() -> list[Restore]:
    return _RESTORE.where("live_at IS NULL")


def save_lease(jobs: Sequence[Job]) -> None:
    """Store the one lease that these locked jobs have been given, and count an attempt for each."""
    sql = f"""UPDATE outbox_job SET state = %s, lease = %s, due_at = %s, attempts = attempts + 1
        WHERE {among("id", "bigint")}"""
    values = [db_value(Job, name, getattr(jobs[0], name)) for name in ("state", "lease", "due_at")]
    execute(sql, [*values, listed(job.pk for job in jobs)], prepare=True)


def update_while_leased(*jobs: Job, **changes: object) -> None:
    """Update each job, unless its lease has expired and another worker has taken it."""
    assignments = ", ".join(f"{name} = %s" for name in changes)
    sql = f"UPDATE outbox_job SET {assignments} WHERE lease = %s AND {among('id', 'bigint')}"
    values = [db_value(Job, name, value) for name, value in changes.items()]
    for lease in dict.fromkeys(job.lease for job in jobs):
        ids = listed(job.pk for job in jobs if job.lease == lease)
        execute(sql, [*values, db_value(Job, "lease", lease), ids], prepare=True)


def failing_jobs() -> QuerySet[Job]:
    """Return the jobs that are being retried and have not succeeded within a minute."""
    overdue = Job.objects.filter(due_at__isnull=False, created_at__lt=timezone.now() - PATIENCE)
    return overdue.filter(attempts__gt=0).exclude(error="")


def count_failed_jobs() -> int:
    """Count the dead jobs and the failing ones, separately so that each count uses an index."""
    return Job.objects.filter(state=Job.State.DEAD).count() + failing_jobs().count()
