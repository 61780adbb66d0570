"""Which pictures are still on their way, and which have failed. No query reads all pictures."""

from django.db.models import QuerySet

from dallah.infra.outbox.models import Job
from dallah.shop.pictures.fetch import download_picture
from dallah.shop.pictures.jobs import resize_picture
from dallah.shop.pictures.models import HAS_PROBLEM, Picture

PICTURE_TASKS = (download_picture.module_path, resize_picture.module_path)


def count_waiting() -> int:
    """Count the pictures that are yet to be downloaded or resized, retries included."""
    unfinished = (Job.State.WAITING, Job.State.RUNNING)
    return Job.objects.filter(state__in=unfinished, task__in=PICTURE_TASKS).count()


def has_dead_jobs() -> bool:
    """A job can also give up on a fault of the server's, which no picture records."""
    return Job.objects.filter(state=Job.State.DEAD, task__in=PICTURE_TASKS).exists()


def failed_pictures() -> QuerySet[Picture]:
    failures = [each for each in Picture.Problem.values if each != Picture.Problem.DELETED]
    return Picture.objects.filter(HAS_PROBLEM, problem__in=failures)
