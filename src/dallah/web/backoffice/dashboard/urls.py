from django.utils.translation import gettext_lazy as _

from dallah.web.backoffice.area import Area, MenuEntry, Open, Page
from dallah.web.backoffice.dashboard import views

AREA = Area(
    pages=[Page("", views.home, "index", Open.TO_STAFF)],
    menu=MenuEntry(_("Home"), icon="M3 11l9-8 9 8M5 9.5V21h5v-6h4v6h5V9.5"),
)
