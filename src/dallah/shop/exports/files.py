"""Writes, reads and deletes the stored files of exports."""

import secrets
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.utils import timezone
from django_tasks import task

from dallah.infra.storage.bucket import FilesUnavailable
from dallah.shop.exports.models import FOLDER, ExportFile

KEPT_FOR = timedelta(days=1)
PART_BYTES = 2 * 2**20
_SENT_AT_ONCE = 2**16
_GZIP = zlib.MAX_WBITS + 16


class Superseded(Exception):
    """The export has been deleted, or another run of its job has taken over."""


def take_over(file: ExportFile) -> None:
    """Start the file afresh. A run that is still writing it stops at its next `save_progress`."""
    file.token, file.parts, file.size = secrets.token_hex(16), 0, 0
    running = ExportFile.objects.filter(pk=file.pk, state=ExportFile.State.RUNNING)
    if not running.update(token=file.token, done=0):
        raise Superseded


def save_progress(file: ExportFile, **values: object) -> None:
    if not ExportFile.objects.filter(pk=file.pk, token=file.token).update(**values):
        raise Superseded


def write_parts(file: ExportFile, chunks: Iterable[bytes]) -> None:
    """Store the content, and count it in `file.parts` and `file.size`, which the caller saves."""
    waiting = bytearray()

    def store_part() -> None:
        part = bytes(waiting[:PART_BYTES])
        default_storage.save(file.part_name(file.parts), ContentFile(part))
        file.parts, file.size = file.parts + 1, file.size + len(part)
        del waiting[:PART_BYTES]

    for chunk in _compressed(chunks) if file.is_gzipped else chunks:
        waiting += chunk
        while len(waiting) >= PART_BYTES:
            store_part()
    store_part()


def read_parts(file: ExportFile, *, decompress: bool) -> Iterator[bytes]:
    gzip = zlib.decompressobj(_GZIP)
    for number in range(file.parts):
        with default_storage.open(file.part_name(number)) as part:
            while chunk := part.read(_SENT_AT_ONCE):
                yield gzip.decompress(chunk) if decompress else chunk


def delete_exports(files: QuerySet[ExportFile]) -> None:
    """If storage is down, the parts are left to the `prune_exports` that each export enqueues."""
    if files.delete()[0]:
        with suppress(FilesUnavailable):
            delete_unowned_parts()


def delete_unowned_parts() -> None:
    try:
        names = default_storage.listdir(FOLDER)[1]
    except FileNotFoundError:
        return
    # They are read after the names, since a run saves its token before it writes a part.
    tokens = set(ExportFile.objects.values_list("token", flat=True))
    for name in names:
        if name[0] != "." and name.partition("-")[0] not in tokens:  # a dot marks a draft
            default_storage.delete(f"{FOLDER}/{name}")


@task()
def prune_exports() -> None:
    ExportFile.objects.filter(created_at__lte=timezone.now() - KEPT_FOR).delete()
    delete_unowned_parts()


def _compressed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    gzip = zlib.compressobj(wbits=_GZIP)
    yield from map(gzip.compress, chunks)
    yield gzip.flush()
