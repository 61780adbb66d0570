"""Does once, before the fork, what the web processes and the worker would each do at first use.

They then share the result, and spend no CPU on it while the first visitors are waiting.
"""

import sys
from importlib import import_module

from django.apps import apps
from django.conf import settings
from django.core import signals
from django.template.loader import get_template
from django.urls import get_resolver
from django.utils import translation
from django.utils.module_loading import import_string

_MODULES = (
    # Commands import these late. Every shop that serves soon needs them: for a sign-in, for any
    # form of the back office, and for a misspelt search.
    "argon2",
    "cryptography.fernet",
    "rapidfuzz.distance",
    "dallah.infra.alerts.heartbeat",
    "dallah.infra.pagecache.purge_log",
    "dallah.shop.orders.jobs",
    "dallah.web.overload.probe",
    "dallah.web.wsgi.application",
)
_BACK_OFFICE_TEMPLATES = ("backoffice/base.html", "backoffice/list.html")


def preload() -> None:
    # django-ninja takes one signal from `django.test`, which would load `unittest` and 3 MB more.
    # The same signal is in `django.core.signals`.
    sys.modules.setdefault("django.test.signals", signals)
    for name in _MODULES:
        import_module(name)
    for path in (*settings.MIDDLEWARE, *settings.SCHEDULED_JOBS):
        import_string(path)
    for name in _BACK_OFFICE_TEMPLATES:
        get_template(name, using="django")
    # These two fill caches in every model and every route, so after a fork they would unshare the
    # memory that holds them.
    for model in apps.get_models():
        model._meta.get_fields()
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            get_resolver().reverse_dict  # noqa: B018
