"""The sheet that goes to the courier. `reading` takes it back with its last columns filled."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from dallah.infra.spreadsheet import Cell
from dallah.shop.fulfilment.progress import NOTHING_TO_SEND
from dallah.shop.geography.countries import countries
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import CLOSED, Order, Status
from dallah.shop.orders.parts import goods_left


def ready_orders() -> QuerySet[Order]:
    confirmed = Order.objects.filter(status=Status.CONFIRMED, is_pickup=False)
    credited = confirmed.filter(credits__position=0).prefetch_related("lines", "credits")
    return confirmed.exclude(pk__in=[order.pk for order in credited if not goods_left(order)])


def cash_to_collect(order: Order) -> int:
    return order.due if order.is_cod else 0


def objection_to_sending(order: Order) -> str:
    """Why no courier should be given this order; empty if one may."""
    if order.status in (*CLOSED, Status.AWAITING_PAYMENT):
        return _("It is “%(status)s”, so it is not to be sent.") % {
            "status": order.get_status_display()
        }
    if not goods_left(order):
        return str(NOTHING_TO_SEND)
    return _("The customer is picking it up.") if order.is_pickup else ""


def courier_rows(orders: Iterable[Order]) -> Iterator[list[Cell]]:
    """Prefetch the orders' lines and credits."""
    yield [
        *(_("Order number"), _("Name"), _("Phone"), _("Country"), _("City"), _("District")),
        *(_("Address"), _("Short address"), _("Customer's note"), _("Pieces")),
        *(_("Weight in grams"), _("Cash due"), _("Currency")),
        *(_("Tracking number"), _("Outcome"), _("Amount collected")),
    ]
    for order in orders:
        goods = goods_left(order)
        yield [
            *(order.number, order.name, order.phone, countries()[order.country_code].label),
            *(order.city_label, order.district, order.line1, order.short_address, order.note),
            sum(units for _line, units in goods),
            sum(units * line.grams for line, units in goods) or None,
            Decimal(decimal_string(cash_to_collect(order), order.currency)),
            *(order.currency, order.tracking_number, None, None),
        ]
