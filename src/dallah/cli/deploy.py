import json
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from dallah.cli.opening import open_shop

app = typer.Typer(help="Put the shop on a server.", no_args_is_help=True)

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]


@app.command()
def systemd(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the files.")],
    domain: Annotated[
        str, typer.Option(metavar="NAME", help="Like shop.example.com. Arabic names work too.")
    ],
    www: Annotated[
        bool,
        typer.Option("--www", help="Also redirect the name with www (or without, if it has it)."),
    ] = False,
    port: Annotated[
        int, typer.Option(min=1024, max=65535, help="Where the shop listens, on loopback.")
    ] = 8000,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a service, an HTTPS proxy's configuration, the settings, and their installer."""
    from dallah.cluster.domain import parse_domain
    from dallah.cluster.rendering import write_files
    from dallah.cluster.systemd import systemd_files, warnings_about

    name, python, folder = parse_domain(domain), Path(sys.executable), folder.absolute()
    files = systemd_files(name, www=www, port=port, python=python)
    written = write_files(folder, files, force=force)
    commands = [f"sudo sh {shlex.quote(str(folder / 'install.sh'))}", "sudo dallah check --deploy"]
    warnings = warnings_about(python)
    if as_json:
        report = {"url": f"https://{name.name}", "files": list(map(str, written))}
        print(json.dumps(report | {"commands": commands, "warnings": warnings}, ensure_ascii=False))
        return
    print(f"Wrote {', '.join(files)} in {folder}.")
    if name.readable != name.name:
        print(f"In DNS and in these files, {name.readable} is written {name.name}.")
    names = f"{name.name} and {name.twin}" if www else name.name
    print(f"Point {names} at this server, open ports 80 and 443, then run:\n")
    print(*(f"  {command}" for command in commands), sep="\n", flush=True)
    for warning in warnings:
        print(f"\n{warning}", file=sys.stderr)


@app.command()
def owner_link(as_json: AsJson = False) -> None:
    """Print a new link that creates the first owner's account."""
    open_shop()
    from dallah.infra.public_url import public_url
    from dallah.infra.refused import Refused
    from dallah.shop.accounts.first_owner import LINK_LIFE, has_owner, owner_link_path

    if has_owner():
        message = "The shop has an owner already; `dallah recover` lets one back in."
        raise Refused("has_owner", message)
    url, minutes = public_url() + owner_link_path(), LINK_LIFE.seconds // 60
    if as_json:
        print(json.dumps({"url": url, "minutes": minutes}))
    else:
        print(f"Create the owner's account within {minutes} minutes:\n  {url}")


@app.command("test-alert")
def send_test_alert(as_json: AsJson = False) -> None:
    """Send an alert that says it is a test, and show how each way of sending it went."""
    open_shop()
    from dallah.infra.alerts.channels import send_test
    from dallah.web.alerting import audience

    failures = send_test(audience())
    if as_json:
        tried = [{"channel": c, "sent": not why, "error": why} for c, why in failures.items()]
        print(json.dumps({"channels": tried}, ensure_ascii=False))
    else:
        for channel, why in failures.items():
            print(f"{channel}: {f'not sent. {why}' if why else 'sent.'}")
    raise typer.Exit(1 if any(failures.values()) else 0)
