"""The WSGI application: thin layers, outermost first, then Django."""

from wsgiref.types import WSGIApplication

from django.core.handlers.wsgi import WSGIHandler

from dallah.infra.pagecache.layer import PageCache
from dallah.infra.settings import settings
from dallah.web.intake import Intake
from dallah.web.proxies import TrustedProxies
from dallah.web.public_pages import parameters_of


def make_application() -> WSGIApplication:
    cached = PageCache(WSGIHandler(), parameters_of, settings().page_cache_mb * 2**20)
    return TrustedProxies(Intake(cached), settings().trusted_proxies)
