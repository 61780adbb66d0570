from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, MenuGroup, Page
from dallah.web.backoffice.sales import views
from dallah.web.backoffice.sales.choosing import choose_products

_ONE = "sales/<int:sale_id>/"

AREA = Area(
    pages=[
        Page("sales/", views.SaleList, "sales", Right.EDIT_CATALOG),
        Page("sales/progress/", views.progress, "sales_progress", Right.EDIT_CATALOG),
        Page("sales/add/", views.SaleEdit, "sale_add", Right.EDIT_CATALOG),
        Page(_ONE, views.SaleEdit, "sale", Right.EDIT_CATALOG),
        Page(f"{_ONE}products/", choose_products, "sale_products", Right.EDIT_CATALOG),
        Page(f"{_ONE}delete/", views.SaleDelete, "sale_delete", Right.EDIT_CATALOG),
    ],
    menu=MenuEntry(
        _("Scheduled sales"),
        icon="M19 5L5 19M7 4a3 3 0 1 0 0 6 3 3 0 0 0 0-6M17 14a3 3 0 1 0 0 6 3 3 0 0 0 0-6",
        group=MenuGroup.MARKETING,
        hint=_("A percentage off products or whole categories."),
    ),
)
