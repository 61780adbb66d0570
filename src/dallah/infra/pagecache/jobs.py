from datetime import timedelta

from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import delete_in_batches
from dallah.infra.pagecache.models import Purge


@task()
def prune_purge_log() -> None:
    delete_in_batches(Purge.objects.filter(created_at__lt=timezone.now() - timedelta(hours=2)))
