"""Deleting the files of pictures that nothing shows any more.

A picture that staff remove goes at once. One that is merely found unused goes after a day, since
it may belong to a form that is still open. The picture's row stays, marked as deleted: a stale
form can then say what happened, and an import knows not to bring the picture back.

A running backup needs no care here, because the storage holds back what is deleted during one.
"""

from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from functools import reduce
from operator import or_

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Exists, ForeignObjectRel, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone
from django_tasks import task

from dallah.infra.database.batches import in_batches
from dallah.infra.outbox.models import Job
from dallah.infra.pagecache.jobs import MOST_KEYS, repeat_cdn_purge
from dallah.infra.settings import settings
from dallah.shop.pictures.models import Picture, live_pictures, media_path, original_path

KEEP_UNUSED_FOR = timedelta(days=1)
EVERY_FILE_KEY = "media"
_PICTURES_A_JOB = 500
_MOST_SOUGHT = 40  # file names; a picture has about five
_RESIZE_TASK = "dallah.shop.pictures.jobs.resize_picture"
_DOWNLOAD_TASK = "dallah.shop.pictures.fetch.download_picture"


def cdn_keys(name: str) -> list[str]:
    """Return the keys by which a CDN can be told to drop this file: its own, then all files'."""
    return [f"media:{name.removesuffix('.webp')}", EVERY_FILE_KEY]


def release_pictures(picture_ids: Collection[int | None]) -> None:
    """Delete these pictures unless something else shows them. Call it as they are removed."""
    if ids := sorted(filter(None, picture_ids)):
        for start in range(0, len(ids), _PICTURES_A_JOB):
            some = ids[start : start + _PICTURES_A_JOB]
            Picture.objects.filter(pk__in=some).update(delete_after=timezone.now())
        delete_due_pictures.enqueue()


@task(queue_name="compute")
def prune_pictures() -> None:
    """Start the countdown for pictures that nothing shows, and delete those whose time is up."""
    deadline = timezone.now() + KEEP_UNUSED_FOR
    found = _unused(live_pictures().filter(delete_after=None))
    in_batches(
        list(found.values_list("pk", flat=True)),
        lambda ids: Picture.objects.filter(pk__in=ids).update(delete_after=deadline),
    )
    delete_due_pictures.call()


@task(queue_name="compute")
def delete_due_pictures() -> None:
    due = Picture.objects.filter(delete_after__lte=timezone.now())
    while ids := list(due.values_list("pk", flat=True)[:_PICTURES_A_JOB]):
        with transaction.atomic():
            # The lock makes a transaction that is attaching one of them finish first.
            ids = list(due.filter(pk__in=ids).select_for_update().values_list("pk", flat=True))
            doomed = list(_unused(live_pictures().filter(pk__in=ids)))
            Picture.objects.filter(pk__in=ids).update(delete_after=None)
            if doomed:
                rows = Picture.objects.filter(pk__in=[picture.pk for picture in doomed])
                rows.update(sizes=[], problem=Picture.Problem.DELETED)
                names = sorted({size[2] for picture in doomed for size in picture.sizes})
                delete_files.enqueue(names, [picture.digest for picture in doomed])
                Job.objects.filter(
                    state=Job.State.DEAD,
                    task__in=(_RESIZE_TASK, _DOWNLOAD_TASK),
                    args__0__in=[picture.pk for picture in doomed],
                ).delete()


@task(queue_name="compute")
def delete_files(names: list[str], digests: list[str]) -> None:
    """Delete these sizes and originals, except those that a picture has or has got again.

    A file is named by its content, so two pictures can share one.
    """
    began = timezone.now()
    unwanted = set(names).difference(_file_names(_may_have(names)))
    for name in sorted(unwanted):
        if name not in _file_names(_resized_since(began)):
            default_storage.delete(media_path(name))
    for digest in digests:
        if not live_pictures().filter(digest=digest).exists():
            default_storage.delete(original_path(digest))
    if unwanted and settings().cdn_purge_url:
        keys = sorted(cdn_keys(name)[0] for name in unwanted)
        repeat_cdn_purge.enqueue(keys if len(keys) <= MOST_KEYS else [EVERY_FILE_KEY])


def unused_media(paths: Collection[str]) -> set[str]:
    """Return those of these stored files that are a picture's sizes, and that no picture has."""
    media = {path for path in paths if path.startswith(media_path(""))}
    return media and media.difference(map(media_path, _file_names(Picture.objects.all())))


def _unused(pictures: QuerySet[Picture]) -> QuerySet[Picture]:
    """Every foreign key to `Picture` counts as a use, so that a new one cannot be forgotten."""
    for relation in Picture._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel):
            users = relation.related_model._default_manager
            uses = users.filter(**{relation.field.name: OuterRef("pk")})
            pictures = pictures.exclude(Exists(uses))
    return pictures


def _may_have(names: Collection[str]) -> QuerySet[Picture]:
    """Have the database look for a few names, which is quicker than reading every picture."""
    if len(names) > _MOST_SOUGHT:
        return Picture.objects.all()
    has_one = reduce(or_, (Q(text__contains=name) for name in names), Q(pk__in=[]))
    return Picture.objects.alias(text=Cast("sizes", TextField())).filter(has_one)


def _file_names(pictures: QuerySet[Picture]) -> Iterator[str]:
    """Read the table a page at a time, so that no statement runs long."""
    rows, last = pictures.order_by("pk").values_list("pk", "sizes"), 0
    while page := list(rows.filter(pk__gt=last)[:2000]):
        yield from (size[2] for _pk, sizes in page for size in sizes)
        last = page[-1][0]


def _resized_since(moment: datetime) -> QuerySet[Picture]:
    """Return the pictures that other workers may have given files since `moment`."""
    recent = Q(state=Job.State.RUNNING) | Q(state=Job.State.DONE, ended_at__gte=moment)
    arguments = Job.objects.filter(recent, task=_RESIZE_TASK).values_list("args", flat=True)
    return Picture.objects.filter(pk__in=[each[0] for each in arguments])
