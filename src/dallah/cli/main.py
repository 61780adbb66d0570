import sys
from typing import Annotated

import typer

from dallah.cli import (
    backup,
    check,
    cluster,
    deploy,
    doctor,
    estimate,
    export,
    host,
    import_products,
    plan,
    recover,
    restore,
    serve,
    token,
    watch,
    worker,
)

app = typer.Typer(
    name="dallah",
    help="Dallah (دلّة): a self-hosted, Arabic-first online shop.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.command()(serve.serve)
app.command()(worker.worker)
app.command("import")(import_products.import_products)
app.command()(export.export)
app.add_typer(token.app, name="token")
app.command()(recover.recover)
app.command()(check.check)
app.command()(backup.backup)
app.command()(restore.restore)
app.add_typer(cluster.app, name="cluster")
app.add_typer(deploy.app, name="deploy")
app.command()(host.host)
app.command()(doctor.doctor)
app.command(context_settings={"allow_interspersed_args": False})(watch.watch)
app.add_typer(plan.app, name="plan")
app.command()(estimate.estimate)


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
