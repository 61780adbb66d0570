import json
from typing import TYPE_CHECKING, Annotated

import typer

from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson
from dallah.infra.errors import printable

if TYPE_CHECKING:
    from dallah.shop.recovery.copy_back import CopyBackResult

MOST_SHOWN = 20


def copy_back(
    address: Annotated[
        str,
        typer.Argument(metavar="HOST:PORT", help="A side instance, or the region that was lost."),
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring back the orders that another copy of the database has, and keep all that are here."""
    open_shop(upgrade=False, create="never")

    from dallah.shop.recovery import copy_back as copying
    from dallah.shop.recovery.source import opened_source

    with opened_source(address) as source:
        outcome = copying.copy_back(source, dry_run=dry_run)
    if as_json:
        report = {
            "dry_run": dry_run,
            "copied": outcome.copied,
            "updated": outcome.updated,
            "left": [{"number": number, "reason": why} for number, why in outcome.left],
            "short": [{"number": n, "sku": sku, "units": units} for n, sku, units in outcome.short],
        }
        print(json.dumps(report, ensure_ascii=False))
    else:
        print(*_lines(outcome, dry_run), sep="\n")
    raise typer.Exit(1 if outcome.left or outcome.short else 0)


def _lines(outcome: "CopyBackResult", dry_run: bool) -> list[str]:
    lines = []
    for what, numbers in (("copied back", outcome.copied), ("brought up to date", outcome.updated)):
        shown = ", ".join(map(str, numbers[:MOST_SHOWN])) + ", …" * (len(numbers) > MOST_SHOWN)
        which = f" ({shown})" if numbers else ""
        lines.append(f"Orders {'to be ' * dry_run}{what}: {len(numbers):,}{which}.")
    found = [f"Order {number} is left, since {why}." for number, why in outcome.left]
    found += [
        f"Order {number} lacks {units} of {printable(sku)}, sold again meanwhile."
        for number, sku, units in outcome.short
    ]
    lines += found[:MOST_SHOWN]
    if len(found) > MOST_SHOWN:
        lines.append(f"…and {len(found) - MOST_SHOWN:,} more; --json lists them all.")
    return [*lines, "Nothing was changed." if dry_run else "Next: dallah check"]
