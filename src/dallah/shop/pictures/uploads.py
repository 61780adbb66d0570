"""Taking in a picture's bytes."""

from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from dallah.shop.pictures.imaging import open_picture
from dallah.shop.pictures.jobs import resize_picture
from dallah.shop.pictures.models import Picture


def add_picture(content: bytes) -> Picture:
    """Store an upload and ask for its sizes. Call it before a transaction: it writes a file."""
    open_picture(content)
    upload = Picture(digest=sha256(content).hexdigest())
    known = Picture.objects.filter(digest=upload.digest).first()
    if known and known.ready:
        return known
    default_storage.save(upload.original_name, ContentFile(content))
    with transaction.atomic():
        picture, _ = Picture.objects.get_or_create(digest=upload.digest)
        resize_picture.enqueue(picture.pk)
    return picture
