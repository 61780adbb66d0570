"""The job that turns an uploaded picture into the sizes that are served."""

from collections.abc import Sequence
from datetime import timedelta
from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils import timezone
from django_tasks import task

from dallah.infra.outbox import GiveUp
from dallah.infra.pagecache.purge import purge
from dallah.infra.processes.capped import ServerOutOfMemory
from dallah.shop.pictures.deletion import delete_files
from dallah.shop.pictures.imaging_calls import Encoded
from dallah.shop.pictures.models import live_pictures, media_path
from dallah.shop.pictures.validation import PictureRefused, resize

_MOST_ATTEMPTS = 3  # while other work leaves the server too little memory


@task(queue_name="compute")
def resize_picture(picture_id: int, attempt: int = 1) -> None:
    """Turn the waiting original into public sizes, then delete it with its EXIF."""
    row = live_pictures().filter(pk=picture_id)
    picture = row.first()
    if picture is None:
        return
    if not picture.ready or default_storage.exists(picture.original_name):
        with default_storage.open(picture.original_name) as file:
            content = file.read()
        try:
            sizes = resize(content)
        except PictureRefused as refusal:
            server_is_short = isinstance(refusal.__cause__, ServerOutOfMemory)
            if server_is_short and attempt < _MOST_ATTEMPTS:
                later = timezone.now() + timedelta(minutes=attempt)
                resize_picture.using(run_after=later).enqueue(picture_id, attempt + 1)
                return
            row.update(problem=refusal.problem)
            if server_is_short:
                raise GiveUp(f"{picture.source_url} {refusal}".strip()) from None
            return  # the job has not failed: the back office explains the fault beside the picture
        stored = store_sizes(sizes)
        with transaction.atomic():
            if not row.update(sizes=stored, problem=""):  # it has been deleted meanwhile
                delete_files.enqueue([_name_of(size) for size in sizes], [])
            purge([picture.page_key])
        # Another worker may just have deleted a picture that had the same files.
        store_sizes([s for s in sizes if not default_storage.exists(media_path(_name_of(s)))])
    default_storage.delete(picture.original_name)


def store_sizes(sizes: Sequence[Encoded]) -> list[list[int | str]]:
    """Publish the files, and return them in the shape of `Picture.sizes`."""
    for size in sizes:
        default_storage.save(media_path(_name_of(size)), ContentFile(size[2]))
    return [[size[0], size[1], _name_of(size)] for size in sizes]


def _name_of(size: Encoded) -> str:
    return f"{sha256(size[2]).hexdigest()[:24]}.webp"
