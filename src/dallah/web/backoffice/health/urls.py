from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, Page
from dallah.web.backoffice.health import views

AREA = Area(
    pages=[
        Page("health/", views.overview, "health", Right.RETRY_JOBS),
        Page("health/examine/", views.examine, "health_examine", Right.RETRY_JOBS),
    ],
    menu=MenuEntry(
        _("Health and speed"),
        icon="M3 12h4l3-7 4 14 3-7h4",
        under="more",
        hint=_("How fast the shop is, and whether it needs more."),
    ),
)
