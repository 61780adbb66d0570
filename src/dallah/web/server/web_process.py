"""The entry point of each web process that `dallah serve` starts.

Where processes are spawned and not forked, as on macOS, a new interpreter imports this module
before Django has started. So nothing at its top may import a model.
"""

import gc
import os
import signal
from wsgiref.types import WSGIApplication

from dallah.capacity.plan.shop import ShopSize
from dallah.infra.bulkhead import outside_calls
from dallah.infra.processes.heap import keep_trimming
from dallah.infra.processes.supervisor import stop_with_parent
from dallah.web.startup import start_django

YOUNG_OBJECTS = 10_000  # more than a request makes, so most end without a collection


def load_web_process(address: str, port: int, size: ShopSize) -> WSGIApplication:
    # Until Granian sets its own, the handler is a copy of the main process's, which stops nothing.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])  # the main process decides
    start_django()

    from dallah.infra.pagecache.purge_log import PurgeLogFollower
    from dallah.shop.search.misses import start_writing_misses
    from dallah.web.overload.probe import Probe
    from dallah.web.overload.shedding import pressure
    from dallah.web.server.sizing import limit_pool
    from dallah.web.server.warm_up import render_first_pages
    from dallah.web.wsgi.application import make_application

    limit_pool(size.pool)
    stop_with_parent()
    PurgeLogFollower().start()
    start_writing_misses()
    keep_trimming()
    pressure.threads = outside_calls.threads = size.threads
    shop = make_application(size.threads, is_sole_process=size.workers == 1)
    render_first_pages()
    application = Probe(shop, pressure)
    application.start(address, port)
    # A full collection would otherwise walk every loaded module, inside some shopper's request.
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS)
    return application
