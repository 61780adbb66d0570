import atexit
import json
import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

# A shop has data if a table whose name starts with one of these has a row.
TABLES_OF_A_USED_SHOP = ("accounts_user", "catalog_", "customers_", "orders_", "pages_", "store_")


def restore(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="An archive, plain or encrypted, or a snapshot from before an upgrade.",
            show_default=False,
        ),
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="Replace a shop that has data, and keep it aside.")
    ] = False,
    off_site: Annotated[
        bool,
        typer.Option("--off-site", help="Fetch FILE, or else the newest, from DALLAH_BACKUP_URL."),
    ] = False,
    key: Annotated[
        Path | None,
        typer.Option(metavar="KEY_FILE", help="The private key of an encrypted archive."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Put a backup in place, on SQLite or PostgreSQL, whichever made it. Stop the shop first."""
    started = time.monotonic()
    from dallah.infra.backups.staging import stage_file, stage_off_site, staging_folder
    from dallah.infra.settings import SetupError, settings, unknown_settings

    if not off_site and not (file and os.path.isfile(file)):  # noqa: PTH113 (Path's can raise)
        found = f"Cannot find the file {file}" if file else "Nothing to restore"
        raise SetupError(f"{found}; give an archive's path, or --off-site.")
    warnings, own_key = unknown_settings(), settings().secret_key
    with staging_folder() as folder:
        if file and not off_site:
            staged = stage_file(file, key, folder)
        else:
            staged = stage_off_site(file.name if file else None, key, folder)
        archived_key = staged.secret_key
        if not (archived_key or own_key or (settings().data / "secret_key").exists()):
            warnings.append(
                "A snapshot is only a database. Copy secret_key and files/ from its shop's data "
                "folder into this one, or pictures, invoices and gateway keys will be missing."
            )
        _start_django(archived_key)
        from dallah.infra.backups.restore import restore as put_in_place
        from dallah.shop.tables.keeping import keeping_layout

        done = put_in_place(staged, TABLES_OF_A_USED_SHOP, force=force, keeping=keeping_layout)
    if own_key and archived_key and own_key != archived_key:
        warnings.append(
            "DALLAH_SECRET_KEY is not the key of the restored shop, whose gateway keys and "
            "two-step codes cannot be read with it. Unset it: the right key is in the data folder."
        )
    seconds = time.monotonic() - started
    taken = staged.manifest.created_at if staged.manifest else None
    for warning in warnings:
        print(warning, file=sys.stderr)
    if as_json:
        report = {
            "data": str(settings().data),
            "created_at": taken and taken.isoformat(),
            "files": staged.manifest.files if staged.manifest else 0,
            "waiting_jobs": done.waiting_jobs,
            "kept_folder": done.kept_folder and str(done.kept_folder),
            "kept_schema": done.kept_schema,
            "seconds": round(seconds, 2),
            "warnings": warnings,
        }
        print(json.dumps(report, ensure_ascii=False))
        return
    what = f"the shop as of {taken:%Y-%m-%d %H:%M} UTC" if taken else "the snapshot's database"
    print(f"Restored {what} into {settings().data}, in {seconds:.1f} s.")
    if done.kept_folder:
        print(f"What was there is kept in {done.kept_folder}.")
    if done.kept_schema:
        print(f"The tables that were there are kept in the PostgreSQL schema {done.kept_schema}.")
    if done.waiting_jobs:
        print(f"Jobs that were waiting then, and run when the shop starts: {done.waiting_jobs}.")


def _start_django(secret_key: str) -> None:
    """With the archive's key, which a migration may need in order to read sealed values."""
    from dallah.infra.settings import settings
    from dallah.web.startup import start_django

    if secret_key:
        os.environ["DALLAH_SECRET_KEY"] = secret_key
        settings.cache_clear()
    start_django()

    from dallah.infra.database.migrate import disconnect

    atexit.register(disconnect)
