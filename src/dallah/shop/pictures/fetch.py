"""Taking in a picture by its address."""

import re
from collections.abc import Collection, Iterable
from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from django_tasks import task

from dallah.infra import outbound
from dallah.infra.database.rows import insert
from dallah.infra.outbox import GiveUp
from dallah.infra.outbox.models import Job
from dallah.shop.pictures.imaging import MAX_BYTES, open_picture
from dallah.shop.pictures.jobs import resize_picture
from dallah.shop.pictures.models import Picture
from dallah.shop.refusal import BadInput

SECONDS = 60
LONGEST_ADDRESS = 2000
_TRY_LATER = (408, 425, 429)
_PLAINLY_SOUND = re.compile(r"https?://([a-z0-9]{1,60}\.){1,3}[a-z]{2,20}/[!-~]*")


def is_picture_address(url: str) -> bool:
    if _PLAINLY_SOUND.fullmatch(url):  # most are, and parsing is slow
        return len(url) <= LONGEST_ADDRESS
    try:
        outbound.parse_url(url)
    except outbound.Refused:
        return False
    return len(url) <= LONGEST_ADDRESS


def pictures_from(urls: Iterable[str]) -> dict[str, Picture]:
    """The pictures that these addresses already have."""
    digests = {_digest(url) for url in urls}
    known = Picture.objects.filter(digest__in=digests) if digests else ()
    return {picture.source_url: picture for picture in known}


def order_pictures(urls: Collection[str]) -> dict[str, Picture]:
    """Each address's picture, with a job to download it if it is new. Hold the catalog lock."""
    known, now = pictures_from(urls), timezone.now()
    fresh = (url for url in dict.fromkeys(urls) if url not in known)
    new = [Picture(digest=_digest(url), source_url=url, created_at=now) for url in fresh]
    insert(new)
    # As `enqueue` would, but in one statement.
    job = {"task": download_picture.module_path, "queue": download_picture.queue_name}
    insert([Job(**job, args=[picture.pk], due_at=now, created_at=now) for picture in new])
    return known | {picture.source_url: picture for picture in new}


@task(queue_name="downloads")
def download_picture(picture_id: int) -> None:
    picture = Picture.objects.filter(pk=picture_id).first()
    if picture is None or picture.ready:
        return
    url = picture.source_url
    try:
        reply = outbound.request(
            "GET", url, max_bytes=MAX_BYTES, seconds=SECONDS, headers={"Accept": "image/*"}
        )
        if reply.status >= 500 or reply.status in _TRY_LATER:
            raise outbound.Unreachable(f"{url} answered with status {reply.status}.")
        if reply.status != 200:
            raise GiveUp(f"{url} answered with status {reply.status}.")
        open_picture(reply.body)
    except (outbound.Refused, BadInput) as refusal:
        raise GiveUp(f"{url}: {refusal}") from None
    default_storage.save(picture.original_name, ContentFile(reply.body))
    resize_picture.enqueue(picture.pk)


def _digest(url: str) -> str:
    return sha256(url.encode()).hexdigest()
