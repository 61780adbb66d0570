"""The first half of a restore: downloads, decrypts, unpacks and verifies in a scratch folder.

It does not start Django, which would generate a secret key for a folder that is about to receive
one.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dallah.infra.backups import off_site
from dallah.infra.backups.encryption import MAGIC, decrypt, read_key
from dallah.infra.backups.manifest import DATABASE, SECRET_KEY, Manifest, damaged
from dallah.infra.backups.unpacking import unpack
from dallah.infra.database.sqlite_file import check_file, connect, copy_file
from dallah.infra.errors import OperationRefused, reason_of
from dallah.infra.filesystem.data_folder import make_data_folder
from dallah.infra.filesystem.disk_space import require_disk_space
from dallah.infra.filesystem.restore_lock import lock_folder_exclusively
from dallah.infra.settings import settings

SQLITE_MAGIC = b"SQLite format 3\0"


@dataclass(frozen=True)
class Staged:
    folder: Path
    manifest: Manifest | None  # a snapshot has none: it is only a database

    @property
    def secret_key(self) -> str:
        return (self.folder / SECRET_KEY).read_text(errors="replace") if self.manifest else ""


@contextmanager
def staging_folder() -> Iterator[Path]:
    """Lock the data folder and yield a scratch folder in it. A failure leaves nothing behind."""
    data = settings().data
    missing = [path for path in (data / "run", data, *data.parents) if not path.exists()]
    make_data_folder()
    folder = data / ".restore"
    with lock_folder_exclusively(data):
        try:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(mode=0o700)
            yield folder
        except OSError as error:
            where = f": {error.filename}" if error.filename else ""
            raise OperationRefused(
                "restore_failed",
                f"The restore failed ({reason_of(error)}{where}); fix that and run it again.",
            ) from error
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            for path in missing:
                with suppress(OSError):
                    path.rmdir()


def stage_file(path: Path, key: Path | None, folder: Path) -> Staged:
    with path.open("rb") as file:
        start = file.peek(32)
        if start.startswith(MAGIC):
            identities = read_key(key)
            require_disk_space(folder, path.stat().st_size, "Decrypting")
            with (folder / "archive").open("xb") as plain:
                decrypt(file.read, plain.write, identities)
            return _stage_decrypted(folder)
    if start.startswith(SQLITE_MAGIC):
        require_disk_space(folder, path.stat().st_size, "The restore")
        try:
            copy_file(path, folder / DATABASE)
            check_file(folder / DATABASE)
        except sqlite3.DatabaseError as error:
            raise damaged(reason_of(error)) from None
        _refuse_if_foreign(folder / DATABASE)
        return Staged(folder, None)
    return Staged(folder, unpack(path, folder))


def stage_off_site(name: str | None, key: Path | None, folder: Path) -> Staged:
    off_site.download(name, read_key(key), folder / "archive")
    return _stage_decrypted(folder)


def _stage_decrypted(folder: Path) -> Staged:
    manifest = unpack(folder / "archive", folder)
    (folder / "archive").unlink()
    return Staged(folder, manifest)


def _refuse_if_foreign(path: Path) -> None:
    with connect(path) as database, suppress(sqlite3.DatabaseError):
        if database.execute("SELECT 1 FROM django_migrations WHERE app = 'outbox'").fetchone():
            return
    raise OperationRefused(
        "not_an_archive",
        "This database is not a Dallah shop's; use an archive that `dallah backup` made.",
    )
