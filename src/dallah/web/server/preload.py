"""Does once, before the fork, what the web processes and the worker would each do at first use.

They then share the result, and spend no CPU on it while the first visitors are waiting.
"""

from importlib import import_module

from django.apps import apps
from django.conf import settings
from django.urls import get_resolver
from django.utils import translation
from django.utils.module_loading import import_string

_MODULES = (
    "dallah.infra.alerts.heartbeat",
    "dallah.infra.pagecache.purge_log",
    "dallah.shop.orders.jobs",
    "dallah.web.overload.probe",
    "dallah.web.wsgi.application",
)


def preload() -> None:
    for name in _MODULES:
        import_module(name)
    for path in (*settings.MIDDLEWARE, *settings.SCHEDULED_JOBS):
        import_string(path)
    # These two fill caches in every model and every route, so after a fork they would unshare the
    # memory that holds them.
    for model in apps.get_models():
        model._meta.get_fields()
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            get_resolver().reverse_dict  # noqa: B018
