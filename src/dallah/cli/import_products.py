import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from dallah.cli.bootstrap import open_shop
from dallah.cli.import_history import FileKind, download, read_keys, summarise_history
from dallah.cli.options import AsJson

if TYPE_CHECKING:
    from dallah.shop.import_export.import_file import Options
    from dallah.shop.import_export.report import ImportReport
    from dallah.shop.import_export.runner import Progress
    from dallah.shop.refusal import Refusal

MOST_SHOWN = 50


def import_products(
    file: Annotated[
        str,
        typer.Argument(
            help="A CSV, XLSX, XLS or ODS file, or a WooCommerce shop's https:// address."
        ),
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but write nothing.")] = False,
    no_images: Annotated[bool, typer.Option("--no-images", help="Leave pictures out.")] = False,
    maps: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="COLUMN=FIELD", help="Say what a column holds. Repeatable."),
    ] = None,
    sheet: Annotated[str, typer.Option(metavar="NAME", help="The workbook's sheet to read.")] = "",
    reset_stock: Annotated[
        bool, typer.Option("--reset-stock", help="Take even quantities that were imported before.")
    ] = False,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Let an edited export win its clashes with the shop."),
    ] = False,
    kind: Annotated[
        FileKind | None, typer.Option(help="What the file holds, if its headers do not say.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Import products, customers or past orders from another shop, or your own sheet."""
    if isinstance(sys.stdout, TextIOWrapper):  # messages quote the file, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    keys = read_keys(kind) if file.lower().startswith(("https://", "http://")) else None
    source = None if keys else _open(Path(file))
    open_shop()
    from dallah.shop.import_export.import_file import Options

    mapping = _mapping(maps or [])
    options = Options(not no_images, reset_stock, sheet, mapping, kind or "", overwrite=overwrite)
    run = partial(_import, dry_run=dry_run, as_json=as_json)
    if source:
        accepted, printed = run(lambda progress: (source, options))
    elif keys:
        accepted, printed = 0, {}
        for each in [kind] if kind else [FileKind.CUSTOMERS, FileKind.ORDERS]:
            count, printed[each] = run(partial(download, file, keys, each))
            accepted += count
            if printed[each].get("error", {}).get("code") == "download_failed":
                accepted = 0
                break
    if as_json:
        print(json.dumps(printed, ensure_ascii=False))
    raise typer.Exit(0 if accepted else 1)


def _import(
    get_file: Callable[[Callable[["Progress"], object]], tuple[IO[bytes], "Options"]],
    *,
    dry_run: bool,
    as_json: bool,
) -> tuple[int, dict[str, Any]]:
    """Import one file. Returns how many of its records were accepted, and its report as JSON."""
    from dallah.shop.accounts import log
    from dallah.shop.import_export.import_file import import_file
    from dallah.shop.import_export.report import ImportReport
    from dallah.shop.refusal import Refusal

    try:
        with (
            log.acting_as(log.COMMAND_LINE),
            _progress_bar(shown=not as_json and sys.stderr.isatty()) as progress,
        ):
            source, options = get_file(progress)
            with source:
                report = import_file(
                    source, options, actor="import", dry_run=dry_run, progress=progress
                )
    except Refusal as refusal:
        report = ImportReport()
        error = _explain(refusal, report)
        return 0, report.as_json() | {"error": error}
    if not as_json:
        _summarise(report, dry_run=dry_run)
    return report.accepted, report.as_json()


def _open(file: Path) -> IO[bytes]:
    from dallah.infra.settings import SetupError

    try:
        return file.open("rb")
    except OSError as error:
        raise SetupError(f"Cannot read {file} ({error.strerror}); check the path.") from None


def _mapping(maps: list[str]) -> dict[str, str]:
    """Parse `--map` values: `COLUMN=FIELD` or the reverse, optionally separated by commas."""
    from dallah.infra.settings import SetupError
    from dallah.shop.history.fields import FIELDS as HISTORY_FIELDS
    from dallah.shop.import_export.field_names import FIELDS

    fields = dict.fromkeys(chain(FIELDS, *HISTORY_FIELDS.values()))
    mapping = {}
    for given in maps:
        several = given.split(",")
        for pair in several if all("=" in each for each in several) else [given]:
            column, sign, field = map(str.strip, pair.rpartition("="))
            if field and field not in fields and column in fields:
                column, field = field, column
            if not sign or not column or (field and field not in fields):
                raise SetupError(
                    f"--map {pair!r} should be COLUMN=FIELD, or COLUMN= to leave it out. "
                    f"The fields are: {', '.join(fields)}."
                )
            mapping[column] = field
    return mapping


def _explain(refusal: "Refusal", report: "ImportReport") -> dict[str, Any]:
    from dallah.shop.import_export.columns import UnknownColumns
    from dallah.shop.import_export.open_table import WhichSheet
    from dallah.shop.import_export.records import BadRow
    from dallah.shop.refusal import BadInput

    message, facts = str(refusal), {}
    if isinstance(refusal, BadRow):
        report.skip(refusal)
        message = f"Row {refusal.row}: {message}"
    if isinstance(refusal, UnknownColumns):
        facts = {"found": refusal.found, "missing": refusal.missing}
        if refusal.missing:
            wanted = " ".join(f"--map 'COLUMN={field}'" for field in refusal.missing)
            message += f" Say which column is which: {wanted}."
        else:
            message += " To leave one out: --map 'COLUMN=', or by its place, --map '#3='."
    if isinstance(refusal, WhichSheet):
        facts = {"sheets": refusal.sheets}
        message += " Name it with --sheet."
    outcome = "Nothing was imported." if isinstance(refusal, BadInput) else "The import stopped."
    print(outcome, message, file=sys.stderr)
    return {"code": refusal.code, "message": message, **facts}


@contextmanager
def _progress_bar(*, shown: bool) -> Iterator[Callable[["Progress"], object]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not shown) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda now: bar.update(task, description="", completed=now.done, total=now.total)


def _print_notes(report: "ImportReport") -> None:
    kinds = {"Warning": report.warnings, "Clash": report.clashes, "Skipped": report.skipped}
    for kind, notes in kinds.items():
        for note in notes[:MOST_SHOWN]:
            name = f" ({report.names[note.row]})" if note.row in report.names else ""
            print(f"{kind}, row {note.row}{name}: {note.reason}")
        if len(notes) > MOST_SHOWN:
            print(f"…and {len(notes) - MOST_SHOWN} more; --json lists them all.")


def _summarise(report: "ImportReport", *, dry_run: bool) -> None:
    _print_notes(report)
    split = f"({report.created} new, {report.updated} updated, {report.unchanged} unchanged)"
    if report.kind != FileKind.PRODUCTS:
        accepted = f"{report.kind.capitalize()}: {report.accepted} {split}."
    elif report.format == "redirects":
        accepted = f"Redirects: {report.redirects} {split}."
    else:
        accepted = f"Products: {report.products} {split}. Variants: {report.variants}."
    print(f"{accepted} Skipped: {len(report.skipped)}. Warnings: {len(report.warnings)}.")
    if report.kind != FileKind.PRODUCTS:
        summarise_history(report.as_json(0))
    if report.clashes:
        print(f"Clashes: {len(report.clashes)}. The file wins them only with --overwrite.")
    if report.lacks_quantities:
        print("The file has no quantity column, so the new products' stock is not tracked.")
    if report.kept_stock:
        print(f"Quantities passed over: {report.kept_stock}. To take them, add --reset-stock.")
    if dry_run:
        print("This was a dry run: nothing was written.")
    elif not report.accepted:
        print("Nothing was imported.")
