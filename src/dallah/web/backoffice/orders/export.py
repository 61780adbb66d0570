"""The listed orders as a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TypeVar
from uuid import UUID
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.functional import cached_property
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dallah.infra.spreadsheets.csv_writer import Cell, csv_chunks
from dallah.infra.uuid7 import first_uuid7
from dallah.shop.accounts.roles import Right
from dallah.shop.geography.countries import countries
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import Order, OrderLine, Status
from dallah.shop.orders.statement import methods_of
from dallah.shop.payments.models import Payment
from dallah.shop.pricing.totals import offer_names
from dallah.shop.refusal import BadInput, Refusal
from dallah.shop.text import ascii_digits
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import Export, dated_name
from dallah.web.backoffice.exports.views import send_or_prepare
from dallah.web.backoffice.forms.fields import FIRST_YEAR, LAST_YEAR
from dallah.web.backoffice.lookup.newest import newest
from dallah.web.backoffice.orders.search import found_by

Part = TypeVar("Part", OrderLine, Payment)

BATCH = 500
MOST_IN_A_REQUEST = 200  # orders
_STATUSES = dict(Status.choices)


class OrdersExport(Export):
    title = gettext_lazy("Orders")
    needs = Right.SEE_REPORTS

    def __init__(self, request: StaffRequest) -> None:
        super().__init__(request)
        self.name, self._zone = dated_name("orders"), request.store.time_zone
        try:
            first = _day(request.GET.get("first", ""), date(FIRST_YEAR, 1, 1))
            last = _day(request.GET.get("last", ""), date(LAST_YEAR, 12, 31))
            if first > last:
                raise ValueError
        except ValueError:
            why = _("Choose two dates, the earlier one first, or leave them empty.")
            raise BadInput(why) from None
        # An order's id begins with its time, and has an index.
        start, end = (
            first_uuid7(datetime.combine(day, time(), self._zone))
            for day in (first, last + timedelta(days=1))
        )
        self._found = found_by(request)
        self._days = Q(pk__gte=start, pk__lt=end)

    def is_small(self) -> bool:
        return self._orders[: MOST_IN_A_REQUEST + 1].count() <= MOST_IN_A_REQUEST

    def count(self) -> int:
        return self._orders.count()

    def start(self) -> Iterator[bytes]:
        return csv_chunks(self._rows())

    @cached_property
    def _orders(self) -> QuerySet[Order]:
        if self._found.search:  # the search's index finds a few matches without reading the table
            wanted = self._found.wanted.within(self._found.wanted.among & self._days)
            numbers = newest(Order.objects.all(), "number", wanted, MOST_IN_A_REQUEST + 1)
            if len(numbers) <= MOST_IN_A_REQUEST:
                return Order.objects.filter(number__in=numbers)
        return self._found.orders.filter(self._days)

    def _rows(self) -> Iterator[list[Cell]]:
        """Nothing is prefetched: that makes reference cycles, which pile up between collections."""
        yield _header()
        orders = rest = self._orders.order_by("pk")
        while batch := list(rest[:BATCH]):
            lines, payments = _by_order(OrderLine, batch), _by_order(Payment, batch)
            for order in batch:
                yield _row(order, lines[order.pk], payments[order.pk], self._zone)
            self.advance(len(batch))
            # The new bound comes first, since SQLite seeks to the first of two lower bounds.
            rest = Order.objects.filter(pk__gt=batch[-1].pk).order_by("pk") & orders


def export(request: StaffRequest) -> HttpResponseBase:
    try:
        return send_or_prepare(OrdersExport(request))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("admin:orders")


def _day(text: str, otherwise: date) -> date:
    day = date.fromisoformat(ascii_digits(text)) if text else otherwise
    if not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise ValueError
    return day


def _by_order(model: type[Part], orders: list[Order]) -> dict[UUID, list[Part]]:
    found = defaultdict(list)
    for row in model.objects.filter(order_id__in=[order.pk for order in orders]):
        found[row.order_id].append(row)
    return found


def _header() -> list[Cell]:
    return [
        *(_("Order number"), _("Date"), _("Status"), _("Name"), _("Phone"), _("Email")),
        *(_("Country"), _("City"), _("District"), _("Address"), _("Short address")),
        *(_("Products"), _("Delivery method"), _("Carrier"), _("Tracking number")),
        *(_("Payment method"), _("Coupon"), _("Currency"), _("Subtotal"), _("Discount")),
        *(_("Shipping"), _("Cash on delivery fee"), _("VAT"), _("Total"), _("Taken off the order")),
        *(_("Paid"), _("Refunded"), _("Still due"), _("Owed to the customer")),
        *(_("Paid at the door, and still with the courier"), _("Add-ons")),
        *(_("Company name"), _("The company's tax number"), _("The company's national address")),
        *(_("Items without VAT"), _("VAT already taken off the prices")),
        *(_("Offers"), _("Discount by offers")),
        *(_("Source"), _("Campaign"), _("On its way, to be paid at the door")),
    ]


def _row(
    order: Order, lines: list[OrderLine], payments: list[Payment], zone: ZoneInfo
) -> list[Cell]:
    amounts = (
        *(order.subtotal, order.discount, order.shipping, order.cod_fee, order.tax, order.total),
        *(order.credited, order.paid, order.refunded, order.outstanding, order.owed),
        order.with_courier,
    )
    on_its_way = order.cash_to_collect if order.status == Status.SHIPPED else 0
    business = order.business or {}
    products = (
        " ".join(filter(None, (line.label, line.options_label, f"({line.sku}) × {line.quantity}")))
        for line in lines
    )
    return [
        *(order.number, order.created_at.astimezone(zone), str(_STATUSES[order.status])),
        *(order.name, order.phone, order.email, countries()[order.country_code].label),
        *(order.city_label, order.district, order.line1, order.short_address, " | ".join(products)),
        *(order.shipping_label, order.carrier, order.tracking_number, methods_of(order, payments)),
        *(order.coupon_code, order.currency),
        *(Decimal(decimal_string(amount, order.currency)) for amount in amounts),
        "\n".join(_describe_addons(line, order.currency) for line in lines if line.addons),
        *(business.get("name", ""), business.get("vat_number", "")),
        _(", ").join(order.business_address_lines),
        "\n".join(f"({e.sku}) {e.vat_label}" for e in lines if not e.taxable),
        Decimal(decimal_string(order.vat_deducted, order.currency)),
        offer_names(order),
        Decimal(decimal_string(order.offer_discount, order.currency)),
        *(order.source_label, order.campaign),
        Decimal(decimal_string(on_its_way, order.currency)),
    ]


def _describe_addons(line: OrderLine, currency: str) -> str:
    addons = (
        each.description + (f" ({decimal_string(each.price, currency)})" if each.price else "")
        for each in line.chosen_addons
    )
    return f"({line.sku}) × {line.quantity}: {' · '.join(addons)}"
