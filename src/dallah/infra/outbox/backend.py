"""The django-tasks backend, which enqueues a job by inserting it in the caller's transaction."""

from typing import Any, ParamSpec, TypeVar

from django.utils import timezone
from django_tasks import TaskResult, TaskResultStatus
from django_tasks.backends.base import BaseTaskBackend
from django_tasks.base import Task

from dallah.infra.database.combined_writes import insert_or_defer
from dallah.infra.database.rows import new_row
from dallah.infra.outbox.models import Job
from dallah.infra.telemetry.jobs import origin

P = ParamSpec("P")
T = TypeVar("T")


class OutboxBackend(BaseTaskBackend):
    supports_defer = True

    def enqueue(self, task: Task[P, T], args: Any, kwargs: Any) -> TaskResult[T]:
        job = new_row(
            Job,
            task=task.module_path,
            queue=task.queue_name,
            args=list(args),
            kwargs=kwargs,
            due_at=task.run_after or timezone.now(),
            origin=origin(),
        )
        insert_or_defer([job])
        return TaskResult(
            task=task,
            id=str(job.pk or ""),  # a deferred job has none yet
            status=TaskResultStatus.READY,
            enqueued_at=job.created_at,
            started_at=None,
            finished_at=None,
            last_attempted_at=None,
            args=job.args,
            kwargs=job.kwargs,
            backend=self.alias,
            errors=[],
            worker_ids=[],
        )
