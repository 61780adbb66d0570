from collections.abc import Sequence
from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django_tasks import task

from dallah.infra.outbox import GiveUp
from dallah.infra.pagecache.purge import purge
from dallah.shop.pictures.imaging import Size, make_sizes
from dallah.shop.pictures.models import Picture
from dallah.shop.refusal import BadInput


@task(queue_name="compute")
def resize_picture(picture_id: int) -> None:
    """Turn the waiting original into public sizes, then delete it with its EXIF."""
    picture = Picture.objects.filter(pk=picture_id).first()
    if picture is None:
        return
    if not picture.ready or default_storage.exists(picture.original_name):
        with default_storage.open(picture.original_name) as file:
            content = file.read()
        try:
            picture.sizes = store_sizes(make_sizes(content))
        except BadInput as refusal:
            raise GiveUp(str(refusal)) from None
        with transaction.atomic():
            picture.save(update_fields=["sizes"])
            purge([picture.page_key])
    default_storage.delete(picture.original_name)


def store_sizes(sizes: Sequence[Size]) -> list[list[int | str]]:
    """Publish the files, and return them in the shape of `Picture.sizes`."""
    stored: list[list[int | str]] = []
    for width, height, webp in sizes:
        name = f"{sha256(webp).hexdigest()[:24]}.webp"
        default_storage.save(f"media/{name}", ContentFile(webp))
        stored.append([width, height, name])
    return stored
