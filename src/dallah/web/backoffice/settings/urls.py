from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, Page
from dallah.web.backoffice.settings import views

AREA = Area(
    pages=[
        Page("settings/", views.shop_settings, "settings", Right.CHANGE_SETTINGS),
        Page("setup/", views.set_up, "set_up", Right.CHANGE_SETTINGS, before_set_up=True),
    ],
    menu=MenuEntry(_("Settings"), icon="M4 6h16M4 12h16M4 18h16M9 3v6M16 9v6M8 15v6"),
)
