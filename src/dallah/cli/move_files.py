import json
import sys
import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from dallah.cli.options import AsJson
from dallah.infra.errors import OperationRefused, printable, reason_of

if TYPE_CHECKING:
    from dallah.infra.storage.copying import CopyCounts

MOST_SHOWN = 10


def move_files(
    back: Annotated[
        bool, typer.Option("--back", help="Copy from the bucket into the data folder instead.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite a file that is there with other content.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Copy pictures and invoices to DALLAH_STORAGE_URL and verify them, while the shop runs."""
    started = time.monotonic()
    from dallah.infra.filesystem.disk_space import format_size

    source, target, counts = _copy(back, replace)
    seconds = time.monotonic() - started
    if as_json:
        report = {
            "source": source,
            "target": target,
            **asdict(counts),
            "seconds": round(seconds, 2),
        }
        print(json.dumps(report, ensure_ascii=False))
        raise typer.Exit(1 if counts.different else 0)
    print(
        f"Files copied to {target} and verified: {counts.copied:,} ({format_size(counts.bytes)}), "
        f"in {seconds:.1f} s. There already: {counts.present:,}.\n{source} is as it was."
    )
    if counts.different:
        print(f"Left alone, since they are there with other content: {len(counts.different):,}.")
        for name in counts.different[:MOST_SHOWN]:
            print(f"  {printable(name)}")
        print("Add --replace to overwrite them.")
        raise typer.Exit(1)
    if back:
        print("Next: stop the shop, run this once more, unset DALLAH_STORAGE_URL and start it.")
    else:
        print("If a server still runs without DALLAH_STORAGE_URL, restart it and run this again.")


def _copy(back: bool, replace: bool) -> tuple[str, str, "CopyCounts"]:
    from dallah.infra.backups.manifest import FILES
    from dallah.infra.filesystem.restore_lock import lock_folder_shared
    from dallah.infra.settings import SetupError, settings, unknown_settings
    from dallah.infra.storage.bucket import Bucket, FilesUnavailable, storage_location
    from dallah.infra.storage.copying import FileCopier

    for warning in unknown_settings():
        print(warning, file=sys.stderr)
    if not (place := storage_location()):
        raise SetupError(
            "Set DALLAH_STORAGE_URL first, like s3://KEY:SECRET@s3.example.com/BUCKET."
        )
    if not settings().data.is_dir():
        raise SetupError(f"There is no data folder {settings().data}; check DALLAH_DATA.")
    root = settings().data / FILES
    try:
        lock_folder_shared(settings().data)
        copier = FileCopier(root, Bucket(place, in_bulk=True), replace=replace, progress=_show)
        counts = copier.to_folder() if back else copier.to_bucket()
    except FilesUnavailable as error:
        if error.is_setting:
            raise SetupError(str(error)) from None
        raise OperationRefused(error.code, f"{error} Run this again to go on.") from None
    except OSError as error:
        raise OperationRefused(
            "move_failed",
            f"Cannot use {error.filename or root} ({reason_of(error)}); fix that and try again.",
        ) from None
    finally:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)
    return (str(place), str(root), counts) if back else (str(root), str(place), counts)


def _show(counts: "CopyCounts") -> None:
    if sys.stderr.isatty():
        print(f"\rFiles so far: {counts.copied + counts.present:,}", end="", file=sys.stderr)
