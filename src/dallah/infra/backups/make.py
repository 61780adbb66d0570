"""Creates an archive of a running shop, and verifies it before giving it its final name."""

import fcntl
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile

from django.db import DatabaseError, connection

from dallah.infra.backups.archive_names import own_mark
from dallah.infra.backups.bucket_files import BucketListing, bucket_with_deferred_deletes
from dallah.infra.backups.dump import dump, expected_bytes
from dallah.infra.backups.key_choice import ArchiveKey, choose_key
from dallah.infra.backups.manifest import (
    ARCHIVES,
    DATABASE,
    FILES,
    FOLDERS,
    FORMAT,
    THEME,
    Manifest,
)
from dallah.infra.backups.packing import pack
from dallah.infra.backups.stored_files import Listing, size_of
from dallah.infra.backups.unpacking import unpack
from dallah.infra.database.sqlite_file import row_counts
from dallah.infra.errors import OperationRefused, reason_of
from dallah.infra.filesystem.data_folder import fsync_path, give_to_owner, run_path
from dallah.infra.filesystem.disk_space import require_disk_space
from dallah.infra.settings import settings
from dallah.infra.storage.deferred_deletes import deferring_deletes
from dallah.infra.storage.folder import names_in

PER_FILE = 2000  # bytes of header, padding and checksum


@dataclass(frozen=True)
class Backup:
    path: Path
    size: int
    manifest: Manifest
    key: ArchiveKey


@contextmanager
def backup_lock() -> Iterator[None]:
    with os.fdopen(os.open(run_path("backup.lock"), os.O_RDONLY | os.O_CREAT, 0o644)) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OperationRefused(
                "backup_running", "Another backup of this shop is running; wait for it to end."
            ) from None
        yield


def make_archive(path: Path, at: datetime, *, replace: bool = False) -> Backup:
    """Write and verify an archive, using scratch space beside `path`. Hold `backup_lock`."""
    # The name is constant for this data folder, so the next run removes what a killed run left.
    scratch = path.parent / f".dallah-part-{own_mark()}-{settings().data.stat().st_ino}"
    try:
        _check_destination(path, replace)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(mode=0o700)
        key = choose_key()
        manifest = _write(scratch / "archive", at, key.value.encode())
        try:
            unpack(scratch / "archive", scratch, write_files=False)
        except OperationRefused as refusal:
            fault = str(refusal).rpartition(". ")[0]  # without the advice, which is for a restore
            raise OperationRefused(
                "trial_failed",
                f"The trial restore failed, so no backup was kept. {fault}. "
                "Run it again; if it fails again, suspect the disk or the database.",
            ) from None
        _check_destination(path, replace)
        (scratch / "archive").replace(path)
        give_to_owner(path)
        fsync_path(path.parent)
    except (OSError, sqlite3.Error, DatabaseError) as error:
        where = f": {error.filename}" if isinstance(error, OSError) and error.filename else ""
        raise OperationRefused(
            "backup_failed",
            f"The backup to {path.parent} failed ({reason_of(error)}{where}); "
            "fix that and run it again.",
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return Backup(path, path.stat().st_size, manifest, key)


def _write(archive: Path, at: datetime, key: bytes) -> Manifest:
    data, database = settings().data, archive.with_name(DATABASE)
    root = data / FILES
    fix = "free some space, or back up to another disk"
    files = sum(
        (size_of(data / folder, name) or 0) + PER_FILE
        for folder in FOLDERS
        for name in names_in(data / folder)
    )
    # The database needs space twice: in the archive, and beside it as the dump and later the trial
    # restore.
    require_disk_space(archive.parent.parent, 2 * expected_bytes() + files, "The backup", fix)
    with (
        deferring_deletes(root),
        bucket_with_deferred_deletes(root) as bucket,
        TemporaryFile("w+", dir=archive.parent) as spool,
        TemporaryFile("w+", dir=archive.parent) as theme_spool,
        TemporaryFile("w+", dir=archive.parent) as archives_spool,
    ):
        dump(database)
        listings: dict[str, Listing | BucketListing] = {
            FILES: BucketListing(bucket, root, spool) if bucket else Listing(root, spool),
            THEME: Listing(data / THEME, theme_spool),
            # After the dump, since a month's file is written before its orders are dropped.
            ARCHIVES: Listing(data / ARCHIVES, archives_spool),
        }
        count = sum(each.count for each in listings.values())
        size = len(key) + database.stat().st_size + sum(each.size for each in listings.values())
        require_disk_space(archive.parent.parent, size + count * PER_FILE, "The backup", fix)
        manifest = Manifest(
            format=FORMAT,
            version=version("dallah"),
            created_at=at,
            database=connection.vendor,
            rows=row_counts(database),
            files=count,
            unpacked_bytes=size,
        )
        pack(
            archive,
            manifest,
            key,
            database,
            {name: each.opened() for name, each in listings.items()},
        )
    database.unlink()
    return manifest


def _check_destination(path: Path, replace: bool) -> None:
    data, real = settings().data.resolve(), path.resolve()
    is_the_shops = real.parent == data and real.name.startswith((DATABASE, "secret_key"))
    if is_the_shops or any(real.is_relative_to((data / name).resolve()) for name in FOLDERS):
        raise OperationRefused(
            "bad_destination", f"{path} is part of the shop; choose another place."
        )
    if not path.parent.is_dir():
        raise OperationRefused(
            "bad_destination", f"There is no folder {path.parent}; make it first."
        )
    if path.exists() and not path.is_file():
        raise OperationRefused(
            "bad_destination", f"{path} is not a plain file; choose another name."
        )
    if os.path.lexists(path) and not replace:
        raise OperationRefused(
            "file_exists", f"{path} exists; choose another name, or add --force."
        )
