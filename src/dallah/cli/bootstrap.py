"""Prepares the data folder, Django and the database for a command that needs the shop."""

import atexit
import os
import sys
from typing import Literal


def open_shop(
    *, upgrade: bool = True, create: Literal["always", "on_postgresql", "never"] = "always"
) -> None:
    """Check the settings, start Django, and create or upgrade the database as needed.

    `create` says when a missing shop is made. Otherwise it is refused, as a wrong folder. A
    cluster's set-up commands take "on_postgresql", since they may run before its first server.
    """
    from dallah.infra.processes.heap import collect_less_often

    collect_less_often()

    from dallah.infra.backups.config import check_settings
    from dallah.infra.database.lost import mark_folder_as_used, require_database, require_shop
    from dallah.infra.filesystem.data_folder import make_data_folder
    from dallah.infra.filesystem.permissions import require_run_folder
    from dallah.infra.filesystem.restore_lock import lock_folder_shared
    from dallah.infra.settings import settings, unknown_settings
    from dallah.infra.storage.bucket import storage_location
    from dallah.web.startup import start_django

    is_new = not settings().data.exists()
    for warning in unknown_settings():
        print(warning, file=sys.stderr)
    check_settings()
    storage_location()
    if create == "never" or (create == "on_postgresql" and not settings().database_url):
        require_shop()
    lock_folder_shared(make_data_folder())
    require_run_folder()
    require_database()
    start_django()

    from django.utils import translation

    from dallah.infra.backups.status import last_restore
    from dallah.infra.database.migrate import disconnect, migrate
    from dallah.infra.events import check_client
    from dallah.infra.network.shared_cache import RESTORE_TOKEN, shared_cache
    from dallah.infra.telemetry.tracing import check_installed
    from dallah.shop.recovery.restoring import leave_margin_in_snapshot

    shared_cache()  # fails now if the Valkey client is not installed
    check_client()
    check_installed()
    translation.activate("en")
    atexit.register(disconnect)
    if snapshot := migrate(only_if_new=not upgrade, prepare_snapshot=leave_margin_in_snapshot):
        print(f"Upgraded the database. It is kept as it was in {snapshot}.", file=sys.stderr)
    mark_folder_as_used()
    restored = last_restore()
    os.environ[RESTORE_TOKEN] = restored.token if restored else ""
    if is_new:  # this may reveal a wrong folder or a mistyped DALLAH_DATA
        print(f"Made a new data folder, {settings().data}.", file=sys.stderr)
