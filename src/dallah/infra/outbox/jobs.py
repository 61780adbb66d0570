from datetime import timedelta

from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import delete_in_batches
from dallah.infra.outbox.models import Job

KEEP_DONE = timedelta(days=7)


@task()
def prune_jobs() -> None:
    """Forget finished jobs. Dead ones stay for staff to see."""
    delete_in_batches(
        Job.objects.filter(state=Job.State.DONE, ended_at__lt=timezone.now() - KEEP_DONE)
    )
