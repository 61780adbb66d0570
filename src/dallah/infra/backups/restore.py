"""The second half of a restore: migrates the staged database and puts it in place."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from django.db import DatabaseError, connection

from dallah.infra.backups import into_postgresql
from dallah.infra.backups.existing_data import folder_has_data
from dallah.infra.backups.jobs import back_up_if_due, back_up_now
from dallah.infra.backups.manifest import DATABASE, FILES
from dallah.infra.backups.models import BackupState
from dallah.infra.backups.staging import Staged
from dallah.infra.backups.swap import Swap
from dallah.infra.database import history
from dallah.infra.database.migrate import database_lock
from dallah.infra.database.sqlite_file import working_in
from dallah.infra.database.upgrade import Upgrade, schema_transaction
from dallah.infra.errors import OperationRefused, reason_of
from dallah.infra.outbox.models import Job
from dallah.infra.pagecache.jobs import purge_cdn
from dallah.infra.pagecache.models import Purge
from dallah.infra.pagecache.versions import EVERYTHING
from dallah.infra.settings import settings
from dallah.infra.storage.bucket import Bucket, storage_location
from dallah.infra.storage.copying import FileCopier

T = TypeVar("T")
_UNFINISHED = (Job.State.WAITING, Job.State.RUNNING)


@dataclass(frozen=True)
class Restored(Generic[T]):
    prepared: T
    waiting_jobs: int
    kept_folder: Path | None
    kept_schema: str | None


def restore(
    staged: Staged,
    tables: tuple[str, ...],
    *,
    force: bool,
    read_former: Callable[[], str],
    prepare: Callable[[str], T],
    keeping: Callable[[], AbstractContextManager[None]] = nullcontext,
) -> Restored[T]:
    """Replace the shop with the staged one.

    Unless `force` is true, the tables whose names start with one of `tables` must be empty.
    `read_former` is called on the database that will be set aside, if there is one. `prepare` gets
    its result, and is called on the restored database before that is put in place. On PostgreSQL,
    the tables are replaced inside the context manager `keeping`.
    """
    on_postgresql, database = connection.vendor == "postgresql", staged.folder / DATABASE
    whole = bool(staged.manifest)
    target = (
        "{HOST}:{PORT}/{NAME}".format(**connection.settings_dict) if on_postgresql else "SQLite"
    )
    with _database_alone():
        swap = Swap.unfinished()
        if swap is None:
            keeps_tables = on_postgresql and into_postgresql.database_has_data(tables)
            keeps_file = folder_has_data(tables)
            if not force and (keeps_tables or keeps_file):
                raise OperationRefused(
                    "shop_has_data",
                    "This shop has data. Restore into an empty folder and database, or add "
                    "--force, which sets the present shop aside and keeps it.",
                )
            with nullcontext() if keeps_tables else working_in(settings().data / DATABASE):
                former = read_former() if keeps_tables or keeps_file else ""
            swap = Swap.begin(
                whole=whole, database=target, keeps_tables=keeps_tables, former=former
            )
        elif (swap.whole, swap.database) != (whole, target):
            raise OperationRefused(
                "restore_unfinished",
                f"A restore of {'an archive' if swap.whole else 'a snapshot'} into "
                f"{swap.database} was cut short; run that one again first.",
            )
        schema = swap.name if swap.keeps_tables else None
        try:
            with working_in(database), schema_transaction():
                _bring_up_to_date(exactly=on_postgresql)
                prepared = prepare(swap.former)
                waiting_jobs = Job.objects.filter(state__in=_UNFINISHED).count()
            _send_files(staged.folder / FILES)
            if on_postgresql:
                with schema_transaction():
                    with keeping():
                        into_postgresql.clear_away(schema)
                        into_postgresql.load(database)
                    swap.mark()  # before the commit, after which files and tables no longer match
                database.unlink()
            else:
                swap.mark()
        except DatabaseError as error:
            raise OperationRefused(
                "restore_failed",
                f"The database refused the restore ({reason_of(error)}); fix that and try again.",
            ) from error
        swap.finish(staged.folder)
    return Restored(prepared, waiting_jobs, swap.kept if swap.kept.exists() else None, schema)


def _send_files(folder: Path) -> None:
    """Upload the staged files if there is a bucket.

    Names come from content, so none is replaced.
    """
    if (place := storage_location()) and folder.exists():
        FileCopier(folder, Bucket(place, in_bulk=True), replace=True).to_bucket()
        shutil.rmtree(folder)


@contextmanager
def _database_alone() -> Iterator[None]:
    if connection.vendor == "sqlite":  # the folder is already locked, and the file may be damaged
        yield
        return
    connection.settings_dict["OPTIONS"]["application_name"] = "dallah restore"
    with database_lock():
        into_postgresql.refuse_if_served()
        into_postgresql.refuse_foreign_database()
        yield


def _bring_up_to_date(*, exactly: bool) -> None:
    """Migrate the staged database.

    With `exactly`, refuse any newer schema, even a compatible one, because it will be copied
    through this code's models.
    """
    upgrade = Upgrade()
    if not any(app == "outbox" for app, _ in upgrade.loader.applied_migrations):
        raise OperationRefused("not_an_archive", "This database is not a Dallah shop's.")
    newer = history.from_newer_code(upgrade.loader)
    if newer and (exactly or not upgrade.can_serve(newer)):
        raise OperationRefused(
            "archive_too_new",
            f"The archive was made by {history.maker_of(newer)}; "
            "restore it with that version or a later one.",
        )
    if upgrade.is_needed:
        upgrade.apply()
    # These rows describe backups on another disk, and the job that was making this archive.
    BackupState.objects.all().delete()
    Job.objects.filter(task__in=(back_up_if_due.module_path, back_up_now.module_path)).delete()
    # The CDN has the replaced shop's pages.
    Purge.objects.create(keys=" ".join(EVERYTHING), awaits_cdn=True)
    if settings().cdn_purge_url:
        purge_cdn.enqueue()
