import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dallah.cli.opening import open_shop

if TYPE_CHECKING:
    from dallah.shop.transfer.import_file import Report

MOST_SHOWN = 50


def import_products(
    file: Annotated[Path, typer.Argument(help="A CSV file.", readable=False)],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, but write nothing.")] = False,
    no_images: Annotated[bool, typer.Option("--no-images", help="Leave pictures out.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Add and update products from a sku,name,price,stock file or a Shopify export."""
    if isinstance(sys.stdout, TextIOWrapper):  # messages quote the file, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8")
    content = _read(file)
    open_shop()
    from dallah.shop.refusal import BadInput
    from dallah.shop.transfer.import_file import Report, import_file
    from dallah.shop.transfer.records import BadRow, Note

    error = {}
    try:
        with _progress_bar(shown=not as_json and sys.stderr.isatty()) as progress:
            report = import_file(
                content, actor="import", dry_run=dry_run, pictures=not no_images, progress=progress
            )
    except BadInput as refusal:
        report, message = Report(), str(refusal)
        if isinstance(refusal, BadRow):
            report.skipped.append(Note(refusal.row, message))
            message = f"Row {refusal.row}: {message}"
        error = {"error": {"code": refusal.code, "message": message}}
        print(f"Nothing was imported. {message}", file=sys.stderr)
    if as_json:
        notes = {"skipped": report.skipped, "warnings": report.warnings}
        listed = {name: [note._asdict() for note in each] for name, each in notes.items()}
        print(json.dumps(vars(report) | listed | error, ensure_ascii=False))
    elif not error:
        _summarise(report, dry_run=dry_run)
    raise typer.Exit(0 if report.products else 1)


def _read(file: Path) -> bytes:
    from dallah.infra.settings import SetupError
    from dallah.shop.transfer.decoding import MAX_BYTES

    try:
        with file.open("rb") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {file} ({error.strerror}); check the path.") from None


@contextmanager
def _progress_bar(*, shown: bool) -> Iterator[Callable[[int, int], object]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not shown) as bar:
        task = bar.add_task("Checking", total=None)
        yield lambda done, total: bar.update(
            task, description="Importing", completed=done, total=total
        )


def _summarise(report: "Report", *, dry_run: bool) -> None:
    for kind, notes in (("Warning", report.warnings), ("Skipped", report.skipped)):
        for note in notes[:MOST_SHOWN]:
            print(f"{kind}, row {note.row}: {note.reason}")
        if len(notes) > MOST_SHOWN:
            print(f"…and {len(notes) - MOST_SHOWN} more; --json lists them all.")
    print(
        f"Products: {report.products} ({report.unchanged} unchanged). "
        f"Variants: {report.variants}. Skipped: {len(report.skipped)}. "
        f"Warnings: {len(report.warnings)}."
    )
    if dry_run:
        print("This was a dry run: nothing was written.")
    elif not report.products:
        print("Nothing was imported.")
