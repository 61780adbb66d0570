"""The worker: one loop that leases jobs and hands them to threads."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.db import DatabaseError, InterfaceError, close_old_connections, connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from dallah.infra.database.time_limits import JOB, limited
from dallah.infra.outbox import leases
from dallah.infra.outbox.models import Job, Schedule
from dallah.infra.outbox.queries import with_due_jobs
from dallah.infra.outbox.threads import ThreadPool
from dallah.infra.telemetry.jobs import caused_by

log = logging.getLogger(__name__)

POOLED_THREADS = {"default": 4, "compute": 1, "downloads": 2, "webhooks": 2, "long": 2}
# These mostly wait for a provider, and hold no connection meanwhile, so the pool has none for them.
PROVIDER_THREADS = {"zatca": 2, "carriers": 3, "tracking": 2, "messages": 2, "codes": 1}
THREADS = POOLED_THREADS | PROVIDER_THREADS
POLL_SECONDS = 0.4
# Jobs that start together get this long to end together, so that one commit records them all.
GATHER_SECONDS = 0.05
UPKEEP_SECONDS = leases.LEASE.total_seconds() / 4
DRAIN_SECONDS = 25
# After a stop, many recurring jobs are due at once. They are enqueued a few at each poll, so that
# they do not take the CPU from a shop's first visitors.
RECURRING_AT_ONCE = 2
# After this long a job's lease is no longer renewed, so that a stuck job is tried again.
LONGEST_JOB_SECONDS = 900
LONGEST_LONG_JOB_SECONDS = 6 * 3600  # backups and imports


@dataclass(eq=False)
class _Running:
    job: Job
    since: float
    ended: threading.Event
    succeeded: bool = False

    def is_stuck(self, now: float) -> bool:
        longest = LONGEST_LONG_JOB_SECONDS if self.job.queue == "long" else LONGEST_JOB_SECONDS
        return now - self.since >= longest


class Worker:
    """Runs jobs until `stop`. It calls `on_turn` every few seconds while its loop is healthy."""

    def __init__(
        self, intervals: Mapping[str, timedelta], on_turn: Callable[[], None] = lambda: None
    ) -> None:
        self._intervals = intervals
        self._on_turn = on_turn
        self._failing = False
        self._running: list[_Running] = []
        self._succeeded: list[Job] = []  # and not yet recorded
        self._threads = ThreadPool()
        self._job_ended = threading.Event()
        self._upkeep_at = 0.0
        self._stop_by: float | None = None

    def stop(self) -> None:
        """Take no more jobs, and let `run` return when the running ones end. Signal-safe."""
        self._stop_by = self._stop_by or time.monotonic() + DRAIN_SECONDS

    @limited(JOB)
    def run(self) -> None:
        while True:
            self._collect_ended()
            is_last_turn = self._stop_by and (not self._running or time.monotonic() > self._stop_by)
            try:
                kept_up = not is_last_turn and self._keep_up()
                self._finish_and_start_jobs()
                if kept_up:
                    self._failing = False
                    self._on_turn()
            except (DatabaseError, InterfaceError) as error:
                if not self._failing:
                    log.warning("The worker cannot use the database, and keeps trying: %s", error)
                self._failing = True
                connection.close()
                time.sleep(0 if is_last_turn else 2)
            if is_last_turn:
                self._threads.close()
                return
            self._job_ended.wait(POLL_SECONDS)

    def _collect_ended(self) -> None:
        for each in self._running:
            each.ended.wait(each.since + GATHER_SECONDS - time.monotonic())
        self._job_ended.clear()
        ended = [each for each in self._running if each.ended.is_set()]
        self._succeeded += [each.job for each in ended if each.succeeded]
        self._running = [each for each in self._running if each not in ended]

    def _keep_up(self) -> bool:
        now = time.monotonic()
        if now < self._upkeep_at:
            return False
        self._upkeep_at = now + UPKEEP_SECONDS
        self._threads.retire()
        leases.renew(r.job for r in self._running if not r.is_stuck(now))
        if enqueue_due(self._intervals, RECURRING_AT_ONCE) == RECURRING_AT_ONCE:
            self._upkeep_at = now + POLL_SECONDS
        return True

    def _finish_and_start_jobs(self) -> None:
        free = Counter(THREADS) - Counter(each.job.queue for each in self._running)
        # Checked first, so that an idle worker never writes.
        queues = [] if self._stop_by else with_due_jobs(list(free))
        with transaction.atomic() if queues else nullcontext():
            leases.finish(self._succeeded)
            taken = [job for queue in queues for job in leases.take(queue, free[queue])]
        self._succeeded = []
        for job in taken:
            running = _Running(job, time.monotonic(), threading.Event())
            self._running.append(running)
            self._threads.start(partial(self._work, running))

    def _work(self, running: _Running) -> None:
        try:
            with limited(None if running.job.queue == "long" else JOB):
                running.succeeded = leases.attempt(running.job)
        except (DatabaseError, InterfaceError) as error:
            with caused_by(running.job.origin, str(running.job)):
                log.warning("Job %s was not recorded, so it runs again: %s", running.job, error)
        finally:
            if connection.errors_occurred:
                connection.close()
            close_old_connections()  # hands it back to the pool, on either database
            running.ended.set()
            self._job_ended.set()


def enqueue_due(intervals: Mapping[str, timedelta], most: int | None = None) -> int:
    """Enqueue the recurring jobs, each once per interval however many workers there are.

    It takes the `most` frequent of those that are due, and returns how many that was.
    """
    now = timezone.now()
    due_at = dict(Schedule.objects.values_list("task", "due_at"))
    due = [task for task in intervals if due_at.get(task, now) <= now]
    due = sorted(due, key=intervals.__getitem__)[:most]
    for task in due:
        next_at = now + intervals[task]
        with transaction.atomic():
            Schedule.objects.bulk_create([Schedule(task=task, due_at=now)], ignore_conflicts=True)
            # Only the worker whose update moves the date forward enqueues the job.
            if Schedule.objects.filter(task=task, due_at__lte=now).update(due_at=next_at):
                import_string(task).enqueue()
    return len(due)
