import gc
import signal
from typing import Annotated

import typer

from dallah.cli.bootstrap import open_shop


def worker(
    quiet: Annotated[bool, typer.Option("--quiet", help="Print only failures.")] = False,
) -> None:
    """Run the jobs alone: mail, pictures and housekeeping. Several workers can share a shop."""
    open_shop()

    from dallah.infra.processes.heap import share_one_heap
    from dallah.infra.storage.startup import check_bucket
    from dallah.infra.telemetry.logs import log_what_python_would_print

    share_one_heap()
    if not quiet:  # `serve` passes --quiet, and has already checked it
        check_bucket()
    log_what_python_would_print()
    run_jobs(quiet=quiet)


def run_jobs(*, quiet: bool) -> None:
    from django.conf import settings

    from dallah.infra import settings as operator
    from dallah.infra.alerts.heartbeat import Heartbeat
    from dallah.infra.database.sqlite.pool import pool
    from dallah.infra.events import relaying
    from dallah.infra.outbox.hold import current_hold
    from dallah.infra.outbox.worker import Worker
    from dallah.infra.processes.heap import keep_trimming
    from dallah.infra.processes.supervisor import stop_with_parent
    from dallah.infra.region.state import wait_for_writes
    from dallah.web.middleware.alerts import start_watch
    from dallah.web.telemetry import start_telemetry

    stop_with_parent()
    # In a standby region the worker must not run, or it would resend the home region's events and
    # send its heartbeat.
    wait_for_writes(lambda: print("The database is read-only, so the worker waits.", flush=True))
    start_telemetry("worker")
    pool.start()
    heartbeat = Heartbeat(operator.settings().heartbeat_url)

    def note_turn() -> None:
        # A restored copy must send no heartbeat, or it would hide an outage of the real shop.
        if operator.settings().heartbeat_url and not current_hold():
            heartbeat.note_turn()

    jobs = Worker(settings.SCHEDULED_JOBS, on_turn=note_turn)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: jobs.stop())
    start_watch()
    gc.freeze()  # so that a full collection is quick
    keep_trimming()
    heartbeat.start()
    if not quiet:
        print("The worker is running. Press Ctrl-C to stop.", flush=True)
    with relaying():
        jobs.run()
    heartbeat.stop()
