"""Downloads pictures from URLs, for imports and the API."""

import re
from collections.abc import Collection, Iterable
from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from django_tasks import task

from dallah.infra.database.writes import insert
from dallah.infra.network import outbound
from dallah.infra.outbox import GiveUp
from dallah.infra.outbox.models import Job
from dallah.shop.pictures.jobs import resize_picture
from dallah.shop.pictures.models import Picture, live_pictures
from dallah.shop.pictures.validation import MAX_BYTES

SECONDS = 60
LONGEST_ADDRESS = 2000
_TRY_LATER = (408, 425, 429)
_PLAINLY_SOUND = re.compile(r"https?://([a-z0-9]{1,60}\.){1,3}[a-z]{2,20}/[!-~]*")


def is_picture_address(url: str) -> bool:
    if _PLAINLY_SOUND.fullmatch(url):  # most are, and parsing is slow
        return len(url) <= LONGEST_ADDRESS
    try:
        outbound.parse_url(url)
    except outbound.RequestRefused:
        return False
    return len(url) <= LONGEST_ADDRESS


def pictures_by_url(urls: Iterable[str]) -> dict[str, Picture]:
    """Return the existing pictures for these URLs, keyed by URL."""
    digests = {_digest(url) for url in urls}
    known = Picture.objects.filter(digest__in=digests) if digests else ()
    return {picture.source_url: picture for picture in known}


def request_downloads(urls: Collection[str]) -> dict[str, Picture]:
    """Return a picture for each URL, and enqueue a download for each new or deleted one.

    The caller must hold the catalog lock.
    """
    known, now = pictures_by_url(urls), timezone.now()
    fresh = (url for url in dict.fromkeys(urls) if url not in known)
    new = [Picture(digest=_digest(url), source_url=url, created_at=now) for url in fresh]
    insert(new)
    deleted = [picture for picture in known.values() if picture.problem == Picture.Problem.DELETED]
    if doubtful := [picture.pk for picture in known.values() if picture.delete_after]:
        Picture.objects.filter(pk__in=doubtful).update(delete_after=None)
    if deleted:
        Picture.objects.filter(pk__in=[picture.pk for picture in deleted]).update(problem="")
    # As `enqueue` would, but in one statement.
    job = {"task": download_picture.module_path, "queue": download_picture.queue_name}
    insert([Job(**job, args=[each.pk], due_at=now, created_at=now) for each in new + deleted])
    return known | {picture.source_url: picture for picture in new}


@task(queue_name="downloads")
def download_picture(picture_id: int) -> None:
    row = live_pictures().filter(pk=picture_id)
    picture = row.first()
    if picture is None or picture.ready:
        return
    try:
        content = _download(picture.source_url)
    except (GiveUp, outbound.ServerUnreachable):
        row.update(problem=Picture.Problem.NOT_DOWNLOADED)  # until a later attempt succeeds
        raise
    default_storage.save(picture.original_name, ContentFile(content))
    if row.update(problem=""):
        resize_picture.enqueue(picture.pk)  # which also refuses what is not a picture
    else:
        default_storage.delete(picture.original_name)


def _download(url: str) -> bytes:
    try:
        reply = outbound.request(
            "GET", url, max_bytes=MAX_BYTES, seconds=SECONDS, headers={"Accept": "image/*"}
        )
    except outbound.RequestRefused as refusal:
        raise GiveUp(f"{url}: {refusal}") from None
    if reply.status >= 500 or reply.status in _TRY_LATER:
        raise outbound.ServerUnreachable(f"{url} answered with status {reply.status}.")
    if reply.status != 200:
        raise GiveUp(f"{url} answered with status {reply.status}.")
    return reply.body


def _digest(url: str) -> str:
    return sha256(url.encode()).hexdigest()
