"""Starting Django with the shop's settings."""

import os

import django
from django.apps import apps


def start_django() -> None:
    if not apps.ready:
        os.environ["DJANGO_SETTINGS_MODULE"] = "dallah.web.settings"
        django.setup()
