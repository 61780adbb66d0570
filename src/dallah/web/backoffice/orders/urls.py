from functools import partial

from django.utils.translation import gettext_lazy as _

from dallah.shop.accounts.roles import Right
from dallah.web.backoffice.area import Area, MenuEntry, Page
from dallah.web.backoffice.orders import (
    batches,
    bulk,
    export,
    flood,
    order_list,
    order_page,
    parcels,
    printouts,
)
from dallah.web.backoffice.orders.entry import editing, placing
from dallah.web.backoffice.orders.steps.base import Step
from dallah.web.backoffice.orders.steps.forward import Note
from dallah.web.backoffice.orders.steps.views import STEPS, take_step

_STEPS: tuple[type[Step], ...] = (*STEPS, Note)
_BATCH = "orders/batches/<int:batch_id>/"
_ORDER = "orders/order/<uuid:order_id>/"

AREA = Area(
    pages=[
        Page("orders/", order_list.OrderList, "orders", Right.HANDLE_ORDERS),
        Page("orders/bulk/", bulk.bulk, "orders_bulk", Right.HANDLE_ORDERS),
        Page("orders/batches/", batches.BatchList, "order_batches", Right.HANDLE_ORDERS),
        Page(_BATCH, batches.BatchPage, "order_batch", Right.HANDLE_ORDERS),
        Page(f"{_BATCH}progress/", batches.progress, "order_batch_progress", Right.HANDLE_ORDERS),
        Page(f"{_BATCH}stop/", batches.stop, "order_batch_stop", Right.HANDLE_ORDERS),
        Page("orders/flood/", flood.flood_page, "orders_flood", Right.HANDLE_ORDERS),
        Page("orders/export/", export.export, "orders_export", Right.SEE_REPORTS),
        Page("orders/parcels/", parcels.parcel_list, "orders_parcels", Right.HANDLE_ORDERS),
        Page("orders/parcels/book/", parcels.book, "orders_book", Right.HANDLE_ORDERS),
        Page("orders/parcels/labels.pdf", parcels.labels, "orders_labels", Right.HANDLE_ORDERS),
        Page("orders/new/", placing.new_order, "order_add", Right.HANDLE_ORDERS),
        # Mail to the merchant links to this address.
        Page(f"{_ORDER}change/", order_page.order_page, "order", Right.HANDLE_ORDERS),
        Page(f"{_ORDER}edit/", editing.edit, "order_edit", Right.HANDLE_ORDERS),
        Page(f"{_ORDER}slip/", printouts.packing_slip, "order_slip", Right.HANDLE_ORDERS),
        Page(f"{_ORDER}unbook/", parcels.unbook, "order_unbook", Right.HANDLE_ORDERS),
        Page(f"{_ORDER}block/", order_page.block, "order_block", Right.HANDLE_ORDERS),
        *(
            Page(f"{_ORDER}{step.key}/", partial(take_step, step), f"order_{step.key}", step.needs)
            for step in _STEPS
        ),
    ],
    menu=MenuEntry(_("Orders"), icon="M5 8h14l1 13H4zM9 11V6a3 3 0 0 1 6 0v5"),
)
