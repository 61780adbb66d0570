import sys
from typing import Annotated

import typer

from dallah.cli import check, import_products, recover, serve, token, worker

app = typer.Typer(
    name="dallah",
    help="Dallah (دلّة): a self-hosted, Arabic-first online shop.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(worker.worker)
app.command("import")(import_products.import_products)
app.add_typer(token.app, name="token")
app.command()(recover.recover)
app.command()(check.check)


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
    try:
        app(prog_name="dallah")
    except Exception as error:
        from dallah.cli.failures import report

        sys.exit(report(error, as_json="--json" in sys.argv))
