"""A job's life cycle: it is leased to a worker, and then is done, retried later or dead."""

import logging
import random
from collections.abc import Iterable
from datetime import timedelta
from uuid import uuid4

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from dallah.infra.outbox import GiveUp
from dallah.infra.outbox.hold import hold_if_needed
from dallah.infra.outbox.models import Job
from dallah.infra.outbox.queries import lock_due_jobs, save_lease, update_while_leased
from dallah.infra.telemetry.jobs import caused_by, timed

log = logging.getLogger(__name__)

# Short, so that a killed worker's jobs resume soon. A running worker keeps renewing its leases.
LEASE = timedelta(seconds=12)
MAX_ATTEMPTS = 25  # about ten hours of trying
LONGEST_DELAY_SECONDS = 3600


def take(queue: str, limit: int) -> list[Job]:
    """Lease up to `limit` due jobs, oldest first."""
    with transaction.atomic(savepoint=False):
        if jobs := lock_due_jobs(queue, limit):
            lease, until = uuid4(), timezone.now() + LEASE
            for job in jobs:
                job.state, job.lease, job.due_at = Job.State.RUNNING, lease, until
                job.attempts += 1
            save_lease(jobs)
    return jobs


def renew(jobs: Iterable[Job]) -> None:
    update_while_leased(*jobs, due_at=timezone.now() + LEASE)


def run(job: Job) -> None:
    """Run a leased job and record how it went."""
    if attempt(job):
        finish([job])


def attempt(job: Job) -> bool:
    """Run a leased job. A failure or a hold is recorded, and a success is left for `finish`."""
    with caused_by(job.origin, str(job)):
        try:
            if hold_if_needed(job):
                return False
            with timed(job.task, job.origin):
                if job.attempts > MAX_ATTEMPTS:
                    raise GiveUp("The worker stopped during the last attempt.")
                import_string(job.task).call(*job.args, **job.kwargs)
        except Exception as error:
            _record_failure(job, error)
            return False
        return True


def finish(jobs: Iterable[Job]) -> None:
    _end(jobs, Job.State.DONE, "")


def retry_delay(attempts: int) -> timedelta:
    """Return an exponential backoff with jitter, from 2 s up to an hour."""
    longest = min(2**attempts, LONGEST_DELAY_SECONDS)
    return timedelta(seconds=random.uniform(longest / 2, longest))  # noqa: S311


def retry_dead(jobs: QuerySet[Job]) -> int:
    """Give dead jobs a fresh set of attempts. Returns how many there were."""
    return jobs.filter(state=Job.State.DEAD).update(
        state=Job.State.WAITING, due_at=timezone.now(), attempts=0, ended_at=None
    )


def _record_failure(job: Job, error: Exception) -> None:
    hopeless = isinstance(error, GiveUp)
    reason = str(error) if hopeless else f"{type(error).__name__}: {error}"
    reason = reason.replace("\0", "")[:2000]
    if hopeless or job.attempts >= MAX_ATTEMPTS:
        log.error("Job %s is dead: %s", job, reason)
        _end([job], Job.State.DEAD, reason)
        return
    delay = retry_delay(job.attempts)
    log.warning(
        "Job %s failed and runs again in %.0f s: %s",
        job,
        delay.total_seconds(),
        reason,
        exc_info=not isinstance(error, OSError),  # a server that is down needs no traceback
    )
    update_while_leased(
        job, state=Job.State.WAITING, due_at=timezone.now() + delay, lease=None, error=reason
    )


def _end(jobs: Iterable[Job], state: Job.State, error: str) -> None:
    update_while_leased(
        *jobs, state=state, due_at=None, lease=None, error=error, ended_at=timezone.now()
    )
