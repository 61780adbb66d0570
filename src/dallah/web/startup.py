"""Starting Django with the shop's settings."""

import os

import django
from django.apps import apps

from dallah.infra.disk import make_room_to_start


def start_django() -> None:
    if not apps.ready:
        make_room_to_start()
        os.environ["DJANGO_SETTINGS_MODULE"] = "dallah.web.settings"
        django.setup()
