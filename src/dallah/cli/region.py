import json
import sys
import time
from dataclasses import asdict
from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson
from dallah.cli.restore import SkipInvoices, SkipOrders
from dallah.infra.errors import OperationRefused

app = typer.Typer(help="Watch over a standby region, and promote it.", no_args_is_help=True)


@app.command()
def status(as_json: AsJson = False) -> None:
    """Show what this region is, and how far copying has got. Exits with 1 if it has stopped."""
    open_shop(upgrade=False, create="never")

    from dallah.infra.region.state import this_region
    from dallah.shop.recovery.messages import status_lines
    from dallah.shop.recovery.numbers import last_numbers, ranges_set_aside

    region, numbers, aside = this_region(), last_numbers(), ranges_set_aside()
    if as_json:
        facts = asdict(region) | numbers._asdict() | {"invoices_set_aside": aside}
        print(json.dumps(facts, default=lambda moment: moment.isoformat()))
    else:
        print(*status_lines(region, numbers, aside), sep="\n")
    raise typer.Exit(0 if region.streaming else 1)


@app.command()
def promote(
    yes: Annotated[
        bool, typer.Option("--yes", help="Do it. Without this, only say what it would do.")
    ] = False,
    skip_orders: SkipOrders = None,
    skip_invoices: SkipInvoices = None,
    as_json: AsJson = False,
) -> None:
    """Make this region take orders, because the other is lost. It cannot be undone."""
    open_shop(upgrade=False, create="never")

    from dallah.infra.region.promotion import check_may_promote
    from dallah.infra.region.state import this_region
    from dallah.shop.invoices.zatca.status import current_status
    from dallah.shop.recovery import promote as promoting
    from dallah.shop.recovery.messages import as_pairs, plan_text, promoted_text
    from dallah.shop.recovery.numbers import Skips, last_numbers

    region = this_region()
    check_may_promote(region)
    usual = promoting.usual_skips(region)
    skips = Skips(
        usual.orders if skip_orders is None else skip_orders,
        usual.invoices if skip_invoices is None else skip_invoices,
    )
    if not yes:
        raise OperationRefused("not_confirmed", plan_text(region, last_numbers(), skips))
    copied, aside = promoting.promote(region, skips)
    if as_json:
        skipped = {"orders_skipped": skips.orders, "invoices_set_aside": as_pairs(aside)}
        print(json.dumps({"role": "primary", **copied._asdict(), **skipped}))
    else:
        print(promoted_text(region, aside, zatca_paused=current_status().name == "paused"))


@app.command()
def copy_files(
    every: Annotated[
        int | None,
        typer.Option(min=1, max=86400, metavar="SECONDS", help="Repeat it, while a standby."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the pictures and invoices that this region lacks, from DALLAH_HOME_STORAGE_URL."""
    open_shop(upgrade=False, create="on_postgresql")

    from django.db import OperationalError, connection

    from dallah.infra.region import files
    from dallah.infra.region.state import takes_writes
    from dallah.infra.storage.bucket import FilesUnavailable
    from dallah.shop.pictures.deletion import unused_media

    home = files.home_location()
    while every:
        try:
            if not takes_writes():  # once promoted, a missing file may have been deleted on purpose
                files.copy_files(home, unused_media)
        except (FilesUnavailable, OperationalError) as error:
            print(f"{error} It is tried again in {every} s.", file=sys.stderr, flush=True)
        connection.close()
        time.sleep(every)
    copied = files.copy_files(home)
    print(json.dumps({"copied": copied}) if as_json else f"Files copied: {copied:,}.")
