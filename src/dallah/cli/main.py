import sys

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


def main() -> None:
    try:
        app(prog_name="dallah")
    except Exception as error:
        from dallah.cli.failures import report

        sys.exit(report(error, as_json="--json" in sys.argv))
