from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, Page
from dallah.web.backoffice.health.urls import AREA as HEALTH
from dallah.web.backoffice.server import views

AREAS = [
    Area(
        pages=[
            Page("server/", views.overview, "server", Right.RETRY_JOBS),
            Page("server/test-alert/", views.trial, "server_test_alert", Right.CHANGE_SETTINGS),
        ],
        menu=MenuEntry(
            _("Server health"),
            icon="M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.01M8 16.5h.01",
            under="more",
            hint=_("Backups, disk space and alerts."),
        ),
    ),
    HEALTH,
]
