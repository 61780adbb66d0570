import sys
import textwrap
from functools import partial
from ipaddress import ip_address
from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop


def serve(
    demo: Annotated[
        bool, typer.Option("--demo", help="Stock an empty shop as a coffee roaster.")
    ] = False,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    workers: Annotated[
        int | None,
        typer.Option(
            min=1, max=64, help="Web processes.", show_default="as `dallah plan dallah` says"
        ),
    ] = None,
    instances: Annotated[
        int, typer.Option(min=1, max=1000, help="Servers that share PostgreSQL's connections.")
    ] = 1,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave the jobs to a separate `dallah worker`.")
    ] = False,
) -> None:
    """Run the shop: the web server and the worker that sends mail and resizes pictures."""
    from dallah.infra.processes.heap import share_one_heap
    from dallah.web.server.listen_address import check_free, url_of

    share_one_heap()
    address, port = check_free(host, port)
    open_shop()

    from dallah.infra.network.public_url import remember_address
    from dallah.infra.storage.startup import before_forking, check_bucket
    from dallah.shop.recovery.sealed_values import wrong_key_warning
    from dallah.web.deploy_checks.local_state import stranded_orders_warning
    from dallah.web.server.run import run_server
    from dallah.web.server.sizing import explain, size_server

    for warning in filter(None, (stranded_orders_warning(), wrong_key_warning())):
        print(warning, file=sys.stderr)
    before_forking(check_bucket)
    if demo:
        before_forking(_stock_demo)
    remember_address(url_of(address, port))
    size = size_server(workers, instances, with_jobs=not no_worker)
    everywhere = ip_address(address).is_unspecified
    greeting = _greeting(url_of(address, port), explain(size), everywhere=everywhere)
    check_free(address, port)  # check again that the port is free, since preparing took a while
    run_jobs = None if no_worker else partial(_run_jobs, size.job_pool)
    run_server(address, port, size, greeting, run_jobs)


def _run_jobs(pool: int | None) -> None:
    from dallah.cli.worker import run_jobs
    from dallah.web.server.sizing import limit_pool

    limit_pool(pool)
    run_jobs(quiet=True)


def _stock_demo() -> None:
    from dallah.shop.demo.stock_demo import has_data, stock_demo

    if has_data():
        print("This shop already has data, so the demo adds nothing.", flush=True)
    else:
        print("Stocking the demo shop…", flush=True)
        stock_demo()


def _greeting(listening: str, sizing: dict[str, str], *, everywhere: bool) -> str:
    from dallah.infra.mail.sending import mail_is_configured
    from dallah.infra.network.public_url import public_url
    from dallah.infra.outbox.hold import current_hold
    from dallah.infra.settings import settings
    from dallah.shop.accounts.first_owner import LINK_LIFE, has_owner, owner_link_path
    from dallah.shop.recovery.messages import ON_HOLD
    from dallah.web.deploy_checks.local_state import unshared_state

    url = public_url()
    rows = {"Shop": f"{url}/", "In English": f"{url}/en/", "Back office": f"{url}/admin/"}
    rows["Data"] = str(settings().data)
    if not mail_is_configured():
        rows["Mail"] = f"kept as files in {settings().data / 'mail'} until a mail server is set"
    rows |= sizing
    lines = [f"Dallah is running at {listening}", *(f"  {k:<13}{v}" for k, v in rows.items())]
    if everywhere and not settings().public_url:
        lines.append("\nOther devices can reach it too. Set DALLAH_PUBLIC_URL to the address that")
        lines.append("they use, or these links and those in mail will work only on this machine.")
    if kept := unshared_state():
        lines.append("\nThis is fit to be the only instance. Among several, it would keep")
        lines += (f"  {what}" for what in kept)
    if current_hold():
        lines.append("\n" + textwrap.fill(ON_HOLD, 100))
    if not has_owner():
        minutes = int(LINK_LIFE.total_seconds() // 60)
        lines.append(f"\nCreate the owner's account within {minutes} minutes:")
        lines.append(f"  {url}{owner_link_path()}")
    return "\n".join([*lines, "\nPress Ctrl-C to stop."])
