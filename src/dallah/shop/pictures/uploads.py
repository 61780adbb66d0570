"""Taking in a picture's bytes."""

from hashlib import sha256

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _

from dallah.infra.storage.bucket import FilesUnavailable
from dallah.shop.pictures.imaging import open_picture
from dallah.shop.pictures.jobs import resize_picture
from dallah.shop.pictures.models import Picture
from dallah.shop.refusal import BadInput


def add_picture(content: bytes) -> Picture:
    """Store an upload and ask for its sizes. Call it before a transaction: it writes a file."""
    open_picture(content)
    upload = Picture(digest=sha256(content).hexdigest())
    known = Picture.objects.filter(digest=upload.digest).first()
    if known and known.ready:
        return known
    store_uploaded(upload.original_name, content)
    with transaction.atomic():
        picture, _is_new = Picture.objects.get_or_create(digest=upload.digest)
        resize_picture.enqueue(picture.pk)
    return picture


def store_uploaded(name: str, content: bytes) -> None:
    """A refusal, not a failure, so that the form comes back with all that was typed in it."""
    try:
        default_storage.save(name, ContentFile(content))
    except FilesUnavailable:
        raise BadInput(
            _("Files cannot be stored right now. Wait a minute, then choose the file again.")
        ) from None
