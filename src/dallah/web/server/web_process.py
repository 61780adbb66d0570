"""The entry point of each web process that `dallah serve` starts.

Where processes are spawned and not forked, as on macOS, a new interpreter imports this module
before Django has started. So nothing at its top may import a model.
"""

import gc
import signal
from wsgiref.types import WSGIApplication

from dallah.capacity.plan.shop import ShopSize
from dallah.infra.bulkhead import outside_calls
from dallah.infra.processes.heap import collect_less_often, keep_trimming
from dallah.infra.processes.supervisor import stop_with_parent
from dallah.web.server.stopping import STOP_SIGNALS, stop_on_signal
from dallah.web.startup import start_django


def load_web_process(address: str, port: int, size: ShopSize) -> WSGIApplication:
    # `stop_on_signal` takes the stop signals, and the main process decides about a hang-up.
    signal.pthread_sigmask(signal.SIG_BLOCK, {*STOP_SIGNALS, signal.SIGHUP})
    start_django()

    from dallah.infra.database.sqlite.pool import pool
    from dallah.infra.pagecache.purge_log import PurgeLogFollower
    from dallah.shop.search.misses import start_writing_misses
    from dallah.web.overload.probe import Probe
    from dallah.web.overload.shedding import pressure
    from dallah.web.server.sizing import limit_pool
    from dallah.web.server.warm_up import render_first_pages
    from dallah.web.wsgi.application import make_application

    limit_pool(size.pool)
    pool.start()
    stop_with_parent()
    PurgeLogFollower().start()
    start_writing_misses()
    keep_trimming()
    pressure.threads = outside_calls.threads = size.threads
    shop = make_application(
        size.threads, is_sole_process=size.workers == 1, fill=render_first_pages
    )
    application = Probe(shop, pressure)
    stop_on_signal(port, application.has_served)
    application.start(address, port)
    # A full collection would otherwise walk every loaded module, inside some shopper's request.
    gc.freeze()
    collect_less_often()
    return application
