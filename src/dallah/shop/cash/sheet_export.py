"""Builds the sheet for the courier. `sheet_parsing` reads it back once it is filled in."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from uuid import UUID

from django.db import transaction
from django.db.models import Case, QuerySet, When
from django.utils.translation import gettext as _

from dallah.infra.database.locks import lock
from dallah.infra.spreadsheets.csv_writer import Cell
from dallah.shop.accounts import log
from dallah.shop.accounts.log_actions import Action
from dallah.shop.cash.filters import DUE, WITH_COURIERS
from dallah.shop.cash.models import CourierSheet
from dallah.shop.cash.sheet_parsing import MAX_ROWS
from dallah.shop.fulfilment.progress import check_can_leave, check_can_ship
from dallah.shop.geography.countries import countries
from dallah.shop.money import decimal_string
from dallah.shop.orders.models import (
    BALANCE,
    CLOSED,
    COD,
    NEEDS_SHORT_ADDRESS,
    UNSENT,
    Order,
    Status,
)
from dallah.shop.orders.parts import parcel_of
from dallah.shop.payments.checking import retire_stale
from dallah.shop.payments.models import Attempt
from dallah.shop.refusal import Refusal


def ready_orders() -> QuerySet[Order]:
    """The confirmed orders that can be sent and are neither booked nor on a sheet yet."""
    confirmed = Order.objects.filter(
        status=Status.CONFIRMED, is_pickup=False, requires_shipping=True, hold="", sheet_number=None
    ).filter(is_booked=False)
    credited = confirmed.filter(credits__position=0).prefetch_related("lines", "credits")
    return confirmed.exclude(pk__in=[order.pk for order in credited if not parcel_of(order)])


def reason_not_to_send(order: Order) -> str:
    """Why no courier should be given this order; empty if one may."""
    if order.status in (*CLOSED, Status.AWAITING_PAYMENT):
        return _("It is “%(status)s”, so it is not to be sent.") % {
            "status": order.get_status_display()
        }
    if order.is_booked and order.status in UNSENT:
        return _("It is already booked. Cancel that booking to make another.")
    try:
        (check_can_ship if order.status in UNSENT else check_can_leave)(order)
    except Refusal as refusal:
        return str(refusal)
    return _("The customer is picking it up.") if order.is_pickup else ""


def make_next_sheet(
    *, hand_over: bool, last_seen: int, actor: str, only_addressed: bool = False
) -> CourierSheet | None:
    """Make a sheet of the oldest orders that are ready, or of those whose cash is still out.

    `last_seen` is the newest sheet that the page listed. If one of this kind has been made since,
    by a second tap or a second person, that one is returned and no other is made.
    `only_addressed` leaves the orders that lack their short address for a later sheet.
    """
    with transaction.atomic():
        lock("courier-sheets")
        newer = CourierSheet.objects.filter(pk__gt=last_seen, is_hand_over=hand_over)
        if made := newer.order_by("pk").last():
            return made
        orders = ready_orders() if hand_over else Order.objects.filter(WITH_COURIERS)
        if only_addressed:
            orders = orders.exclude(NEEDS_SHORT_ADDRESS)
        ids = list(orders.order_by("pk").values_list("pk", flat=True)[:MAX_ROWS])
        return make_sheet(ids, hand_over=hand_over, actor=actor) if ids else None


def make_sheet(order_ids: Sequence[UUID], *, hand_over: bool, actor: str) -> CourierSheet:
    """Create a sheet.

    Handed-over orders stay off later sheets, and can no longer be paid by card.
    """
    with transaction.atomic():
        lock("courier-sheets")
        sheet = CourierSheet.objects.create(
            is_hand_over=hand_over, order_ids=list(map(str, order_ids)), actor=actor
        )
        log.record(Action.SHEET_MADE, log.Subject("couriersheet", str(sheet.pk)), sheet=sheet.pk)
        if hand_over:
            leaving = Order.objects.filter(pk__in=order_ids, status__in=UNSENT, is_booked=False)
            cash = Case(When(DUE, payment_method=COD, then=BALANCE), default=0)
            leaving.update(sheet_number=sheet.pk, sheet_cash=cash)
            for order in leaving.filter(attempts__state=Attempt.State.OPEN):
                retire_stale(order)
    return sheet


def orders_on(sheet: CourierSheet) -> list[Order]:
    """Return the sheet's orders, except those that have since been stopped or settled."""
    orders = Order.objects.filter(pk__in=sheet.order_ids).order_by("pk")
    if not sheet.is_hand_over:
        return list(orders.filter(WITH_COURIERS).prefetch_related("lines", "credits"))
    return [o for o in orders.prefetch_related("lines", "credits") if not reason_not_to_send(o)]


def courier_rows(sheet: CourierSheet) -> Iterator[list[Cell]]:
    yield [
        *(_("Order number"), _("Name"), _("Phone"), _("Country"), _("City"), _("District")),
        *(_("Address"), _("Short address"), _("Customer's note"), _("Pieces")),
        *(_("Weight in grams"), _("Cash due"), _("Currency"), _("Sheet number")),
        *(_("Tracking number"), _("Outcome"), _("Amount collected")),
    ]
    for order in orders_on(sheet):
        goods = parcel_of(order)
        yield [
            *(order.number, order.name, order.phone, countries()[order.country_code].label),
            *(order.city_label, order.district, order.line1, order.short_address, order.note),
            sum(units for _line, units in goods),
            sum(units * line.grams for line, units in goods) or None,
            Decimal(decimal_string(order.due_from_courier, order.currency)),
            *(order.currency, sheet.pk, order.tracking_number, None, None),
        ]
