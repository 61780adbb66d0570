"""Builds the WSGI application from its layers.

From the outside in: trusted proxies, observability, request validation, the page cache, Django.
"""

import os
from collections.abc import Callable
from importlib.metadata import version
from wsgiref.types import WSGIApplication

from django.contrib.staticfiles.storage import staticfiles_storage

from dallah.capacity.plan.shop import THREADS
from dallah.infra.monitoring.recorder import HealthRecorder
from dallah.infra.pagecache.fragment_cache import FragmentCache
from dallah.infra.pagecache.middleware import PageCache
from dallah.infra.processes.supervisor import PARENT
from dallah.infra.settings import settings
from dallah.web.endpoints.shared_static_files import share_static_files
from dallah.web.middleware.alerts import start_watch
from dallah.web.public_pages import REPEATABLE, parameters_of
from dallah.web.rendering.theme import theme_edition
from dallah.web.telemetry import start_telemetry
from dallah.web.wsgi.handler import ShopHandler
from dallah.web.wsgi.observability import RequestObserver
from dallah.web.wsgi.request_validation import RequestValidator
from dallah.web.wsgi.trusted_proxies import TrustedProxies


def make_application(
    threads: int = THREADS,
    *,
    is_sole_process: bool = False,
    fill: Callable[[FragmentCache], None] | None = None,
) -> WSGIApplication:
    """`fill` is given the new fragment cache, before any request is."""
    start_telemetry("web")
    if PARENT in os.environ:  # a process of `serve`, which must notice if the worker is gone
        start_watch()
        HealthRecorder().start()
        share_static_files()
    capacity = settings().page_cache_mb * 2**20
    cached = PageCache(
        ShopHandler(),
        parameters_of,
        capacity,
        _edition(),
        REPEATABLE,
        is_sole_process=is_sole_process,
    )
    if fill:
        fill(cached.fragments)
    # Calling a method costs half of calling an object, and a cached page does little else.
    observed = RequestObserver(RequestValidator(cached.__call__, threads).__call__).__call__
    proxies = settings().trusted_proxies
    return TrustedProxies(observed, proxies).__call__ if proxies else observed


def _edition() -> str:
    """Return the page cache's namespace: all that differs between old and new in a deploy."""
    static_files = getattr(staticfiles_storage, "manifest_hash", "")
    addresses = settings().public_url, settings().cdn_url
    return " ".join([version("dallah"), static_files, theme_edition(), *addresses])
