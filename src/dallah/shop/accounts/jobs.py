from django.contrib.sessions.models import Session
from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import delete_in_batches


@task()
def prune_sessions() -> None:
    delete_in_batches(Session.objects.filter(expire_date__lt=timezone.now()))
