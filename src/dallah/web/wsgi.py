"""The WSGI application: thin layers, outermost first, then Django."""

import os
from wsgiref.types import WSGIApplication

from django.core.handlers.wsgi import WSGIHandler

from dallah.infra.pagecache.layer import PageCache
from dallah.infra.processes import PARENT
from dallah.infra.settings import settings
from dallah.web.alerting import start_watch
from dallah.web.intake import Intake
from dallah.web.proxies import TrustedProxies
from dallah.web.public_pages import parameters_of


def make_application() -> WSGIApplication:
    if PARENT in os.environ:  # a process of `serve`, which must notice if the worker is gone
        start_watch()
    cached = PageCache(WSGIHandler(), parameters_of, settings().page_cache_mb * 2**20)
    return TrustedProxies(Intake(cached), settings().trusted_proxies)
