from pathlib import Path
from typing import Annotated

import typer


def watch(
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- COMMAND...", help="The program, as you would start it."),
    ] = None,
    threshold: Annotated[
        float, typer.Option(metavar="MS", help="Report stalls of this many milliseconds or more.")
    ] = 100,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the findings here, as JSON.")
    ] = None,
) -> None:
    """Run a Python or Node program, and name each line that stalls its event loop."""
    from dallah.capacity.watch.child import exit_as
    from dallah.capacity.watch.run import run_watched

    exit_as(run_watched(command or [], threshold, report))
