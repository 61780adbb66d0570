import json
from pathlib import Path
from typing import Annotated

import typer

from dallah.capacity.errors import UsageError
from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson

app = typer.Typer(
    help="Partitions, archives and shards for huge order tables, and the reports' sums.",
    no_args_is_help=True,
)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
WithoutBackup = Annotated[
    bool, typer.Option("--without-backup", help="Go on although Dallah has made no fresh backup.")
]


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show how the order tables are stored."""
    open_shop(create="never")
    from dallah.cli.db_dialogue import Dialogue

    Dialogue(as_json=as_json).finish()


@app.command()
def sums(as_json: AsJson = False) -> None:
    """Build the reports' sums again from the orders. The shop can go on selling meanwhile."""
    open_shop(create="never")
    from dallah.shop.reports.summing import rebuild_sums

    orders = rebuild_sums()
    print(json.dumps({"orders": orders}) if as_json else f"Orders summed: {orders}.")


@app.command()
def partition(
    undo: Annotated[bool, typer.Option("--undo", help="Make them plain tables again.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    without_backup: WithoutBackup = False,
    as_json: AsJson = False,
) -> None:
    """Split the order tables by month. If they are split, make any months that are missing."""
    open_shop(create="on_postgresql")
    from dallah.cli import db_steps
    from dallah.cli.db_dialogue import Dialogue

    dialogue = Dialogue(as_json=as_json, dry_run=dry_run, yes=yes, without_backup=without_backup)
    db_steps.partition(dialogue, undo=undo)
    dialogue.finish()


@app.command()
def archive(
    before: Annotated[
        str | None, typer.Option(metavar="MONTH", help="The first month to keep, like 2025-01.")
    ] = None,
    to: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Where to write, instead of the data folder's archives/."
        ),
    ] = None,
    restore: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Bring back this file's month, or all in this folder."),
    ] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Move old months of orders into verified files, or bring them back. Invoices stay."""
    if (before is None) == (not restore) or (to and restore):
        raise UsageError(
            "Give either --before MONTH, with or without --to FOLDER, or --restore PATH."
        )
    open_shop(create="never")
    from dallah.cli import db_steps
    from dallah.cli.db_dialogue import Dialogue

    dialogue = Dialogue(as_json=as_json, dry_run=dry_run, yes=yes)
    if before is None:
        db_steps.bring_back(dialogue, restore or [])
    else:
        db_steps.archive(dialogue, before, to)
    dialogue.finish()


@app.command()
def shard(
    node: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST:PORT", help="A Citus worker to add. Repeat it for each."),
    ] = None,
    coordinator: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Where the workers reach the shop's own server."),
    ] = None,
    shards: Annotated[
        int | None, typer.Option(min=1, max=1024, help="How many shards to make, instead of 32.")
    ] = None,
    rebalance: Annotated[
        bool, typer.Option("--rebalance", help="Spread the shards evenly over the workers.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Bring every order back to the coordinator.")
    ] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
    without_backup: WithoutBackup = False,
    as_json: AsJson = False,
) -> None:
    """Distribute orders over Citus's workers. If they are distributed, add workers or rebalance."""
    if undo and (node or coordinator or shards or rebalance):
        raise UsageError("--undo takes none of --node, --coordinator, --shards and --rebalance.")
    open_shop(create="on_postgresql")
    from dallah.cli import db_steps
    from dallah.cli.db_dialogue import Dialogue

    dialogue = Dialogue(as_json=as_json, dry_run=dry_run, yes=yes, without_backup=without_backup)
    if undo:
        db_steps.unshard(dialogue)
    else:
        db_steps.shard(dialogue, node or [], coordinator, shards, rebalance=rebalance)
    dialogue.finish()
