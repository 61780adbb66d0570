import json
import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson
from dallah.infra.errors import OperationRefused


def backup(
    file: Annotated[
        str | None,  # a Path would drop a trailing slash, which means a folder
        typer.Argument(
            help="Where to write the archive. Without it, do now what is done each night.",
            show_default=False,
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    show: Annotated[
        bool, typer.Option("--list", help="Only list the kept backups, here and off-site.")
    ] = False,
    new_key: Annotated[
        Path | None,
        typer.Option(metavar="KEY_FILE", help="Only make a key pair for off-site backups."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one verified archive of the database, the files and the secret key, while it runs."""
    if sum(map(bool, (file, show, new_key))) > 1:
        raise typer.BadParameter("give only one of FILE, --list and --new-key.")
    if file == "":  # for example, an unset variable in a script
        raise typer.BadParameter("FILE is empty; name the archive.")
    if file == "-":
        raise typer.BadParameter("the archive is read back to verify it, so it needs a file.")
    if new_key:
        report, text = _new_key(new_key)
    else:
        report, text = _list() if show else _back_up(file, force)
    print(json.dumps(report, ensure_ascii=False) if as_json else text)


def _back_up(typed: str | None, force: bool) -> tuple[dict[str, object], str]:
    _refuse_slips(typed)
    open_shop(upgrade=False, create="never")  # so that a backup can be taken before upgrading
    from dallah.infra.backups import rotation
    from dallah.infra.backups.make import backup_lock
    from dallah.infra.backups.status import last_restore
    from dallah.infra.filesystem.disk_space import format_size
    from dallah.infra.settings import settings

    file, started, sent = Path(typed) if typed else None, time.monotonic(), None
    with backup_lock():
        made = rotation.back_up_to(file.absolute(), replace=force) if file else rotation.back_up()
        seconds = time.monotonic() - started
        verified = "" if made.key.fault else " and verified it"
        text = (
            f"Wrote {made.path} ({format_size(made.size)}){verified}, in {seconds:.1f} s.\n"
            "It holds the shop's secret key and its buyers' details, so keep it private."
        )
        restored, is_routine = last_restore(), bool(settings().backup_url) and not file
        if is_routine and restored and not restored.live_at:
            text += "\nIt stays here: this restored shop is on hold until `dallah restore --live`."
        elif is_routine:
            try:
                sent = rotation.send_off_site(made.path)
            except OperationRefused:
                print(text, file=sys.stderr)
                raise
            text += f"\nSent off-site, encrypted, as {sent}."
    if made.key.fault:
        raise OperationRefused("wrong_secret_key", f"{text}\n{made.key.fault}")
    warnings = _warnings(made.path, made.manifest.rows)
    if not made.key.is_in_use:
        warnings.append(
            "DALLAH_SECRET_KEY cannot open the stored secrets, so the archive has the data "
            "folder's key, which can. Unset the variable, or run `dallah check`."
        )
    for warning in warnings:
        print(warning, file=sys.stderr)
    return {
        "file": str(made.path),
        "bytes": made.size,
        "format": made.manifest.format,
        "created_at": made.manifest.created_at.isoformat(),
        "files": made.manifest.files,
        "seconds": round(seconds, 2),
        "off_site": sent,
        "warnings": warnings,
    }, text


def _refuse_slips(typed: str | None) -> None:
    from dallah.infra.settings import settings

    if typed and typed.endswith("/") and not os.path.isdir(typed):  # noqa: PTH112 (Path's can raise)
        raise OperationRefused("bad_destination", f"There is no folder {typed}; make it first.")
    # Run from the wrong folder, it would pair the real database with a new key and no files.
    given = settings()
    has_key = given.secret_key or os.access(given.data / "secret_key", os.R_OK)
    if given.database_url and not has_key:
        raise OperationRefused(
            "no_shop",
            f"Cannot find the shop's secret key in {given.data}, so no backup could be whole; "
            "set DALLAH_DATA to the shop's data folder.",
        )


def _warnings(archive: Path, rows: dict[str, int]) -> list[str]:
    from dallah.infra.backups.existing_data import shop_is_empty
    from dallah.infra.backups.manifest import ARCHIVES
    from dallah.infra.settings import settings
    from dallah.shop.orders.models import ArchivedMonth

    found = []
    if shop_is_empty():
        found.append(
            f"The shop in {settings().data} is empty: it has no products, orders or staff. "
            "If you meant another, set DALLAH_DATA and back up again."
        )
    folder = settings().data / ARCHIVES
    months = ArchivedMonth.objects.order_by("month").values_list("file", flat=True)
    has_months = rows.get(ArchivedMonth._meta.db_table)  # an older schema lacks the table
    if has_months and (elsewhere := [name for name in months if not (folder / name).exists()]):
        found.append(
            f"These archived months are not in {folder}, so the backup lacks their orders: "
            f"{', '.join(elsewhere)}. Keep a copy of them yourself, or put them there."
        )
    if archive.suffix.lower() in (".age", ".gpg", ".enc"):
        found.append(f"Despite its name, {archive} is not encrypted. Only off-site copies are.")
    return found


def _list() -> tuple[dict[str, object], str]:
    from dallah.infra.backups import off_site
    from dallah.infra.backups.archive_names import mark_of
    from dallah.infra.backups.config import backup_folder, off_site_location
    from dallah.infra.filesystem.disk_space import format_size
    from dallah.infra.settings import settings

    here = {p.name: p.stat().st_size for p in sorted(backup_folder().glob("*")) if mark_of(p.name)}
    places = {"local": (str(backup_folder()), here)}
    if settings().backup_url:
        places["off_site"] = (str(off_site_location()), off_site.listed())
    report: dict[str, object] = {"off_site": None}
    lines = []
    for kind, (place, sizes) in places.items():
        report[kind] = [{"name": name, "bytes": size} for name, size in sizes.items()]
        lines.append(place)
        lines += [f"  {name}  {format_size(size)}" for name, size in sizes.items()] or ["  none"]
    return report, "\n".join(lines)


def _new_key(path: Path) -> tuple[dict[str, object], str]:
    from dallah.infra.backups.encryption import make_key

    public = make_key(path)
    return {"file": str(path), "public_key": public}, (
        f"Wrote the private key to {path}. Keep it in two safe places, and not on the server:\n"
        "nothing else can open the off-site backups. Give the server this setting:\n\n"
        f"DALLAH_BACKUP_PUBLIC_KEY={public}"
    )
