import json
import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from dallah.capacity.errors import UsageError
from dallah.cli import completion
from dallah.cli.bootstrap import open_shop
from dallah.cli.options import AsJson
from dallah.infra.errors import OperationRefused

app = typer.Typer(help="Put the shop on a server.", no_args_is_help=True)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the files.")]
Force = Annotated[bool, typer.Option("--force", help="Replace files that you have edited.")]
Name = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Like shop.example.com.", show_default="localhost"),
]
Www = Annotated[bool | None, typer.Option(help="Also redirect the name with www, or without.")]
Apps = Annotated[
    int | None, typer.Option(min=1, max=16, help="Instances behind HAProxy.", show_default="2")
]
Cpus = Annotated[
    int | None,
    typer.Option(min=1, max=4, help="CPUs and web processes of each instance.", show_default="1"),
]
Parts = Annotated[
    list[str] | None,
    typer.Option(
        "--with",
        metavar="PART…",
        help="pgbouncer, replica, valkey, varnish, garage, meilisearch, prometheus, or all. "
        "Beyond all: rabbitmq, stream, patroni, keepalived, pgbackrest, region, citus.",
        autocompletion=completion.parts_and_additions,
    ),
]
Options = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A value that one of the parts asks for."),
]
TAKES_PARTS = {"allow_extra_args": True}


@app.command(context_settings=TAKES_PARTS)
def compose(
    context: typer.Context,
    folder: Folder,
    domain: Name = None,
    www: Www = None,
    apps: Apps = None,
    cpus: Cpus = None,
    parts: Parts = None,
    options: Options = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a cluster for Docker Compose. Run again, it keeps its secrets and your choices."""
    choices = {"domain": domain, "www": www, "apps": apps, "cpus": cpus}
    chosen = _parts(context, parts)
    _write_cluster("compose", folder, choices | chosen, options, force=force, as_json=as_json)


@app.command(context_settings=TAKES_PARTS)
def kubernetes(
    context: typer.Context,
    folder: Folder,
    domain: Name = None,
    www: Www = None,
    apps: Apps = None,
    cpus: Cpus = None,
    parts: Parts = None,
    options: Options = None,
    image: Annotated[
        str | None,
        typer.Option(metavar="REPOSITORY", help="Like registry.example.com/me/dallah."),
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a cluster for Kubernetes. Run again, it keeps its secrets and your choices."""
    choices = {"domain": domain, "www": www, "apps": apps, "cpus": cpus, "image": image}
    chosen = _parts(context, parts)
    _write_cluster("kubernetes", folder, choices | chosen, options, force=force, as_json=as_json)


@app.command(context_settings=TAKES_PARTS)
def systemd(
    context: typer.Context,
    folder: Folder,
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
    apps: Apps = None,
    cpus: Cpus = None,
    parts: Parts = None,
    options: Options = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a service, an HTTPS proxy's configuration, the settings, and their installer.

    With --apps, --cpus or --with, write the units of a cluster on one machine instead.
    """
    chosen = _parts(context, parts)
    if apps or cpus or chosen or options or (folder / "units" / "dallah.target").is_file():
        choices = {"domain": domain, "www": www, "apps": apps, "cpus": cpus}
        _write_cluster(
            "systemd", folder, choices | chosen, options, force=force, as_json=as_json, port=port
        )
        return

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


def _parts(context: typer.Context, typed: list[str] | None) -> dict[str, object]:
    if not typed:
        if context.args:
            raise UsageError("Name one folder, and the parts after --with, like `--with valkey`.")
        return {}
    from dallah.cluster.deploy.additions import parse_with

    parts, additions = parse_with([*typed, *context.args])
    return {"parts": parts, "additions": additions}


def _write_cluster(
    target: Literal["compose", "kubernetes", "systemd"],
    folder: Path,
    choices: dict[str, object],
    options: list[str] | None,
    *,
    force: bool,
    as_json: bool,
    port: int = 8000,
) -> None:
    from dallah.capacity.columns import columns
    from dallah.cluster.deploy.additions import parse_options
    from dallah.cluster.deploy.write import write_deployment

    folder, given = folder.absolute(), parse_options(options or ())
    written = write_deployment(target, folder, choices, force=force, port=port, options=given)
    if as_json:
        services = [
            {"name": each.name, "copies": each.copies, "memory_mb": each.memory_mb}
            for each in written.services
        ]
        report = written._asdict() | {"files": list(map(str, written.files)), "services": services}
        print(json.dumps(report, ensure_ascii=False))
        return
    rows = [(each.name, f"{each.copies} ×", f"{each.memory_mb:,} MB") for each in written.services]
    total = sum(each.copies * each.memory_mb for each in written.services)
    print(f"Wrote the files for {written.url} in {folder}. The memory limits are:\n")
    print(*columns([*rows, ("in all", "", f"{total:,} MB")], right=[1, 2]), sep="\n")
    print("\nKeep a copy of secrets/all.env. Put mail and off-site backups in settings.env.")
    print("To start it, with ports 80 and 443 open:\n")
    print(*(f"  {command}" for command in written.commands), sep="\n", flush=True)
    for warning in written.warnings:
        print(f"\n{warning}", file=sys.stderr)


@app.command()
def owner_link(as_json: AsJson = False) -> None:
    """Print a new link that creates the first owner's account."""
    open_shop(create="on_postgresql")
    from dallah.infra.network.public_url import public_url
    from dallah.shop.accounts.first_owner import LINK_LIFE, has_owner, owner_link_path

    if has_owner():
        message = "The shop has an owner already; `dallah recover` lets one back in."
        raise OperationRefused("has_owner", message)
    url, minutes = public_url() + owner_link_path(), LINK_LIFE.seconds // 60
    if as_json:
        print(json.dumps({"url": url, "minutes": minutes}))
    else:
        print(f"Create the owner's account within {minutes} minutes:\n  {url}")


@app.command("test-alert")
def send_test_alert(as_json: AsJson = False) -> None:
    """Send an alert that says it is a test, and show how each way of sending it went."""
    open_shop(create="never")
    from dallah.infra.alerts.channels import send_test
    from dallah.web.middleware.alerts import audience

    failures = send_test(audience())
    if as_json:
        tried = [{"channel": c, "sent": not why, "error": why} for c, why in failures.items()]
        print(json.dumps({"channels": tried}, ensure_ascii=False))
    else:
        for channel, why in failures.items():
            print(f"{channel}: {f'not sent. {why}' if why else 'sent.'}")
    raise typer.Exit(1 if any(failures.values()) else 0)
