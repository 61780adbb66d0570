"""Starting Django with the shop's settings."""

import os
import sys
import threading

import django
from django.apps import apps
from django.core.cache import close_caches
from django.core.signals import request_finished, request_started
from django.db import reset_queries
from django.utils.translation import trans_real

from dallah.infra.filesystem.disk_space import release_reserve_if_needed


def start_django() -> None:
    if not apps.ready:
        # httpx would load its own command line, 4 MB with Rich and Pygments. It can do without.
        sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
        release_reserve_if_needed()
        os.environ["DJANGO_SETTINGS_MODULE"] = "dallah.web.settings"
        # Django keeps the active language where coroutines can share it, which takes ten times as
        # long to read. A page reads it a hundred times, and nothing here is a coroutine.
        trans_real._active = threading.local()  # type: ignore[attr-defined]
        django.setup()
        # Each costs every request. Only DEBUG keeps queries, and Django's caches are not used.
        request_started.disconnect(reset_queries)
        request_finished.disconnect(close_caches)
