from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, Page
from dallah.web.backoffice.orders import views

_ORDER = "orders/order/<uuid:order_id>/"

AREA = Area(
    pages=[
        Page("orders/", views.order_list, "orders", Right.HANDLE_ORDERS),
        # Mail to the merchant links to this address.
        Page(f"{_ORDER}change/", views.order_page, "order", Right.HANDLE_ORDERS),
        Page(f"{_ORDER}move/", views.move, "order_move", Right.HANDLE_ORDERS),
        Page(f"{_ORDER}paid/", views.record_payment, "order_paid", Right.RECORD_PAYMENTS),
    ],
    menu=MenuEntry(_("Orders"), icon="M5 8h14l1 13H4zM9 11V6a3 3 0 0 1 6 0v5"),
)
