from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, Page
from dallah.web.backoffice.settings import views

AREA = Area(
    pages=[
        Page("settings/look/", views.shop_settings, "look", Right.CHANGE_SETTINGS),
        Page("setup/", views.set_up, "set_up", Right.CHANGE_SETTINGS, before_set_up=True),
    ],
    menu=MenuEntry(_("How the shop looks"), icon="M4 6h16", under="settings"),
)
