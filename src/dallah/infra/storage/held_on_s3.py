"""What `infra.held_files` does, for a bucket, whose files any machine may delete.

A running backup leaves a marker in the bucket. While one is there, a file is copied aside before
it is deleted.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from dallah.infra.held_files import HELD
from dallah.infra.storage.bucket import Bucket, FilesUnavailable

MARKERS = ".backups-running"
LONGEST_BACKUP = timedelta(days=1)  # an older marker is a killed backup's


@contextmanager
def holding_deletions(bucket: Bucket, holder: str) -> Iterator[None]:
    bucket.write(f"{MARKERS}/{holder}", b"running")
    try:
        yield
    finally:
        with suppress(FilesUnavailable):  # then the next backup clears up
            bucket.delete(f"{MARKERS}/{holder}")
            held = list(bucket.entries(HELD))  # first, or it could name a later backup's files
            if not _is_wanted(bucket):
                for entry in held:
                    bucket.delete(entry.name)


def hold_if_wanted(bucket: Bucket, name: str) -> None:
    if _is_wanted(bucket):
        with suppress(FileNotFoundError):
            bucket.write(f"{HELD}/{name}", bucket.read(name))


def _is_wanted(bucket: Bucket) -> bool:
    since = datetime.now(UTC) - LONGEST_BACKUP
    return any(marker.modified > since for marker in bucket.entries(MARKERS))
