"""Jobs that forward purges to the CDN, and prune the purge log."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django_tasks import task

from dallah.infra.cdn.backends import cdns
from dallah.infra.database.batches import delete_in_batches
from dallah.infra.pagecache.models import Purge
from dallah.infra.pagecache.versions import EVERY_PAGE

MOST_KEYS = 30  # per call; with more, it is cheaper to purge every page
MOST_LINES = 900
KEEP_LOG_FOR = timedelta(hours=2)
# Longer than any instance takes to learn of a purge from the log.
SECOND_PURGE_AFTER = timedelta(seconds=3)


@task()
def prune_purge_log() -> None:
    delete_in_batches(Purge.objects.filter(created_at__lt=timezone.now() - KEEP_LOG_FOR))


@task()
def purge_cdn() -> None:
    """Send all pending purges to the CDN in one call.

    Jobs queued behind this one find none left.
    """
    waiting = dict(Purge.objects.filter(awaits_cdn=True).values_list("pk", "keys")[:MOST_LINES])
    if not waiting:
        return
    keys = sorted({key for line in waiting.values() for key in line.split()})
    if len(keys) > MOST_KEYS or EVERY_PAGE in keys:
        keys = [EVERY_PAGE]
    repeat_cdn_purge.call(keys)
    with transaction.atomic():
        Purge.objects.filter(pk__in=waiting).update(awaits_cdn=False)
        repeat_cdn_purge.using(run_after=timezone.now() + SECOND_PURGE_AFTER).enqueue(keys)


@task()
def repeat_cdn_purge(keys: list[str]) -> None:
    """Purge these keys on every CDN.

    It runs again shortly after each purge, for a page that was in transit or came from an instance
    that had not yet applied the purge.
    """
    failures = []
    for cdn in cdns():
        try:
            cdn.purge(keys)
        except OSError as error:  # one CDN's outage must not leave the others stale
            failures.append(error)
    if failures:
        raise failures[0]
