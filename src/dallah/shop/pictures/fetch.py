"""Taking in a picture by its address."""

from collections.abc import Iterable
from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django_tasks import task

from dallah.infra import outbound
from dallah.infra.outbox import GiveUp
from dallah.shop.pictures.imaging import MAX_BYTES, open_picture
from dallah.shop.pictures.jobs import resize_picture
from dallah.shop.pictures.models import Picture
from dallah.shop.refusal import BadInput

SECONDS = 60
LONGEST_ADDRESS = 2000
_TRY_LATER = (408, 425, 429)


def is_picture_address(url: str) -> bool:
    try:
        outbound.parse_url(url)
    except outbound.Refused:
        return False
    return len(url) <= LONGEST_ADDRESS


def pictures_from(urls: Iterable[str]) -> dict[str, Picture]:
    """The pictures that these addresses already have."""
    known = Picture.objects.filter(digest__in={_digest(url) for url in urls})
    return {picture.source_url: picture for picture in known}


def picture_from(url: str) -> Picture:
    """The address's picture, with a job to download it if it is new. Call it in a transaction."""
    picture, new = Picture.objects.get_or_create(digest=_digest(url), defaults={"source_url": url})
    if new:
        download_picture.enqueue(picture.pk)
    return picture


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
