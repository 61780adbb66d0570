"""The sheet that goes to the courier. `reading` takes it back with its last columns filled."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from django.db.models import Q
from django.utils.translation import gettext as _

from dallah.infra.spreadsheet import Cell
from dallah.shop.geography.countries import countries
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import CLOSED, Order, Status

READY = Q(status=Status.CONFIRMED, is_pickup=False)


def cash_to_collect(order: Order) -> int:
    return order.due if order.is_cod else 0


def objection_to_sending(order: Order) -> str:
    """Why no courier should be given this order; empty if one may."""
    if order.status in (*CLOSED, Status.AWAITING_PAYMENT):
        return _("It is “%(status)s”, so it is not to be sent.") % {
            "status": order.get_status_display()
        }
    return _("The customer is picking it up.") if order.is_pickup else ""


def courier_rows(orders: Iterable[Order]) -> Iterator[list[Cell]]:
    """Prefetch the orders' lines."""
    yield [
        *(_("Order number"), _("Name"), _("Phone"), _("Country"), _("City"), _("District")),
        *(_("Address"), _("Short address"), _("Customer's note"), _("Pieces")),
        *(_("Weight in grams"), _("Cash due"), _("Currency")),
        *(_("Tracking number"), _("Outcome"), _("Amount collected")),
    ]
    for order in orders:
        lines = order.lines.all()
        yield [
            *(order.number, order.name, order.phone, countries()[order.country_code].label),
            *(order.city_label, order.district, order.line1, order.short_address, order.note),
            sum(line.quantity for line in lines),
            sum(line.quantity * line.grams for line in lines) or None,
            Decimal(decimal_string(cash_to_collect(order), order.currency)),
            *(order.currency, order.tracking_number, None, None),
        ]
