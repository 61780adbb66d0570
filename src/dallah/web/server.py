"""Running the application on Granian."""

import os
import signal
from collections.abc import Callable
from wsgiref.types import WSGIApplication

from django.urls import get_resolver
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server import Server

from dallah.infra.database.migrate import disconnect
from dallah.infra.pagecache.follower import Follower
from dallah.infra.pagecache.pages import empty_spool
from dallah.infra.pagecache.versions import EVERYTHING, Versions
from dallah.infra.processes import adopt_children, stop_with_parent
from dallah.web.startup import start_django
from dallah.web.static_files import collect_static_files
from dallah.web.wsgi import make_application

THREADS = 16  # started as needed; enough that a few stalled uploads hold nobody up
DRAIN_SECONDS = 25


def default_workers() -> int:
    """One for each CPU that this process may use, up to four."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return min(len(usable) or os.cpu_count() or 1, 4)


def run_server(address: str, port: int, workers: int, on_start: Callable[[], None]) -> None:
    """Serve until SIGTERM or SIGINT, then finish the requests under way."""
    collect_static_files()
    empty_spool()  # its pages may come from other code, or another database
    Versions().bump([EVERYTHING])
    get_resolver().url_patterns  # noqa: B018 (imports the views once, before the fork)
    disconnect()
    adopt_children()
    server = Server(
        "dallah",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        blocking_threads=THREADS,
        blocking_threads_idle_timeout=600,
        backpressure=1024,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=DRAIN_SECONDS,
        log_level=LogLevels.error,
    )
    # Granian takes SIGHUP for "reload". Here it is a closed terminal, unless `nohup` ignores it.
    ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    on_hangup = signal.SIG_IGN if ignored else server.signal_handler_interrupt
    server.on_startup(lambda: signal.signal(signal.SIGHUP, on_hangup))
    server.on_startup(on_start)
    server.serve(target_loader=_load_in_worker, wrap_loader=False)


def _load_in_worker() -> WSGIApplication:
    start_django()  # already done where processes fork, but not where they are spawned
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])  # the main process decides
    stop_with_parent()
    Follower().start()
    return make_application()
