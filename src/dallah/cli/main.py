import gc
import sys
from typing import Annotated, ClassVar

import typer

from dallah.cli.on_demand import OnDemand


class Commands(OnDemand):
    # Each command and its module, in the order of --help.
    modules: ClassVar = {
        "serve": "serve",
        "worker": "worker",
        "import": "import_products",
        "export": "export",
        "recover": "recover",
        "check": "check",
        "backup": "backup",
        "restore": "restore",
        "move": "move",
        "move-files": "move_files",
        "host": "host",
        "doctor": "doctor",
        "watch": "watch",
        "estimate": "estimate",
        "token": "token",
        "cluster": "cluster",
        "deploy": "deploy",
        "plan": "plan",
    }
    context_of: ClassVar = {"watch": {"allow_interspersed_args": False}}


app = typer.Typer(
    name="dallah",
    cls=Commands,
    help="Dallah (دلّة): a self-hosted, Arabic-first online shop.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"dallah {version('dallah')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.freeze()  # what is loaded stays; scanning it for garbage is a tenth of a short command
    try:
        app(prog_name="dallah")
    except Exception as error:
        from dallah.cli.failures import report

        sys.exit(report(error, as_json="--json" in sys.argv))
