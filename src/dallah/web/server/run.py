"""Prepares the shop and runs it on Granian."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import cast

from granian.constants import HTTPModes, Interfaces, Loops
from granian.log import LogLevels
from granian.server import Server

from dallah.capacity.plan.shop import ShopSize
from dallah.infra.database.config import POOL
from dallah.infra.database.migrate import disconnect
from dallah.infra.pagecache.local_store import empty_spool
from dallah.infra.pagecache.versions import EVERYTHING, Versions
from dallah.infra.processes.forking import fork
from dallah.infra.processes.heap import trim_heap
from dallah.infra.processes.supervisor import SupervisedProcess, adopt_children
from dallah.infra.telemetry.logs import log_what_python_would_print
from dallah.shop.catalog.reindexing import reindex_outdated
from dallah.web.server.preload import preload
from dallah.web.server.static_files import collect_static_files
from dallah.web.server.stopping import hold_signals_in_forks
from dallah.web.server.supervising import (
    DRAIN_SECONDS,
    SIGNALS,
    WORKER_COMMAND,
    Duties,
    begin_duties,
    hand_over,
    reword_exit,
)
from dallah.web.server.web_process import load_web_process


def run_server(
    address: str, port: int, size: ShopSize, greeting: str, run_jobs: Callable[[], None] | None
) -> None:
    """Serve until SIGTERM or SIGINT, then finish the requests and jobs under way."""
    log_what_python_would_print()
    collect_static_files()
    reindex_outdated()
    empty_spool()  # its pages may come from other code, or another database
    Versions().bump(EVERYTHING)
    preload()
    disconnect()
    gc.freeze()  # or a worker's garbage collection would unshare copy-on-write memory
    trim_heap()
    adopt_children()
    if size.job_pool:
        os.environ[POOL] = str(size.job_pool)
    if sys.platform == "linux" and not multiprocessing.get_start_method(allow_none=True):
        # Python 3.14 no longer forks by default. Only a fork shares the code that is loaded.
        multiprocessing.set_start_method("fork")
    # Forking shares the 90 MB of loaded code. It is unsafe with macOS's system libraries.
    worker = fork(run_jobs, WORKER_COMMAND) if run_jobs and sys.platform == "linux" else None
    duties = Duties(address, port, greeting, bool(run_jobs), worker.pid if worker else None)
    jobs = SupervisedProcess("job worker", WORKER_COMMAND)

    server = Server(
        "dallah",
        address=address,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        loop=Loops.asyncio,  # WSGI never runs it, so the lightest will do
        websockets=False,
        workers=size.workers,
        blocking_threads=size.threads,
        blocking_threads_idle_timeout=15,
        backpressure=1024,
        respawn_failed_workers=True,
        respawn_interval=0,
        workers_kill_timeout=DRAIN_SECONDS,
        log_level=LogLevels.error,
        log_dictconfig={"loggers": {"_granian": {"propagate": True}}},  # in our format
    )
    logging.getLogger("_granian").addFilter(reword_exit)
    # Granian takes SIGHUP for "reload". Here it is a closed terminal, unless `nohup` ignores it.
    ignored = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    on_hangup = signal.SIG_IGN if ignored else server.signal_handler_interrupt
    server.on_startup(lambda: signal.signal(signal.SIGHUP, on_hangup))
    if size.workers == 1 and multiprocessing.get_start_method() == "fork":
        # Forks and threads inherit the mask, so a signal waits until its process is ready for it.
        signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
        server.on_startup(threading.Thread(target=_hand_over, args=[duties], daemon=True).start)
    else:
        hold_signals_in_forks()
        server.on_startup(partial(begin_duties, duties, jobs))
    try:
        load = partial(load_web_process, address, port, size)
        server.serve(target_loader=load, wrap_loader=False)
    finally:
        jobs.ask_to_stop()
        jobs.wait()


def _hand_over(duties: Duties) -> None:
    """Granian has no hook for when it has started the web process, so this waits to see it."""
    while not (web := multiprocessing.active_children()):
        time.sleep(0.01)
    hand_over(duties, cast(int, web[0].pid))
