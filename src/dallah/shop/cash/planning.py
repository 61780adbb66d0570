"""Works out what a row of a courier's sheet would do to its order, without changing it."""

from copy import copy
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from dallah.shop.accounts.roles import Right, may
from dallah.shop.cash.duplicate_cash import Overlap
from dallah.shop.cash.sheet_parsing import SheetRow
from dallah.shop.fulfilment.permissions import check_may_close
from dallah.shop.fulfilment.progress import check_can_ship
from dallah.shop.orders.models import UNSENT, Order, Status
from dallah.shop.orders.status import check_step
from dallah.shop.payments.courier_cash import (
    cash_accounted_for,
    cash_held,
    collect_at_door,
    most_cash,
)
from dallah.shop.payments.models import KEPT_BY_COURIER
from dallah.shop.refusal import BadInput


@dataclass(frozen=True)
class Plan:
    ship: bool = False
    deliver: bool = False
    refuse: bool = False
    cash: int = 0  # to record
    short: int = 0  # what the courier still owes, although it has accounted for the order
    owed: int = 0  # the part of `cash` that the buyer had paid already, or need not have paid
    excess: int = 0  # reported beyond the order's price, and not recorded
    note_excess: bool = False  # the timeline does not have it yet
    withheld: int = 0  # not recorded, because the role may not
    # Cash recorded earlier that this row may be reporting again, if staff could say otherwise,
    # and whether the row is taken as a further payment all the same.
    earlier: int = 0
    is_further: bool = False
    overstated: int = 0  # cash recorded earlier, for which this row now gives a lower figure
    only_tracking: bool = False  # `ship` is for an order that has already been shipped

    @property
    def changes(self) -> bool:
        return self.ship or self.deliver or self.refuse or bool(self.cash) or self.note_excess


def plan_for(row: SheetRow, order: Order, overlap: Overlap, role: str) -> Plan:
    if row.collected and row.outcome not in ("", Status.DELIVERED):
        raise BadInput(_("Cash is reported for a parcel that was not delivered. Correct the row."))
    outcome = Status.DELIVERED if row.collected else row.outcome
    if not outcome and not row.tracking:
        return Plan()
    if outcome == Status.DELIVERED and order.status in (Status.CANCELLED, Status.REFUSED):
        why = _(
            "The order is “%(status)s”, which cannot be undone. If it was delivered after all, "
            "enter it as a new order and record the cash there."
        )
        raise BadInput(why % {"status": order.get_status_display()})
    if order.status in (Status.AWAITING_PAYMENT, Status.CANCELLED):
        check_step(order, Status.SHIPPED)
    if order.status in UNSENT:
        check_can_ship(order)
        ship = bool(row.tracking) or outcome != Status.DELIVERED
    else:
        ship = order.status == Status.SHIPPED and row.tracking not in ("", order.tracking_number)
    plan = Plan(ship=ship, only_tracking=ship and order.status not in UNSENT)
    if outcome == Status.REFUSED:
        return replace(plan, refuse=_must_refuse(order, role))
    if outcome != Status.DELIVERED:
        return plan
    plan = replace(plan, deliver=order.status in (*UNSENT, Status.SHIPPED))
    if row.collected is None:
        return plan
    plan = _with_cash(plan, order, row.collected, overlap)
    if may(role, Right.RECORD_PAYMENTS):
        return plan
    return replace(plan, cash=0, owed=0, earlier=0, is_further=False, withheld=plan.cash)


def _with_cash(plan: Plan, order: Order, collected: int, overlap: Overlap) -> Plan:
    after = copy(order)  # the order as the row would leave it; it is never saved
    if plan.deliver:
        collect_at_door(after)
    new = max(0, collected - overlap.recorded) if overlap.is_assumed else collected
    most = most_cash(after)
    if new > most and any(each.method == KEPT_BY_COURIER for each in order.payments.all()):
        raise BadInput(
            _("This cash was written off. Void that on the order's page, then upload it again.")
        )
    cash = min(new, most)
    after.paid += cash
    after.with_courier = cash_held(after, cash_accounted_for(order) + cash)
    could_be_further = bool(overlap.recorded) and collected <= most
    return replace(
        plan,
        cash=cash,
        short=after.with_courier,
        owed=after.owed - order.owed,
        excess=new - cash,
        earlier=overlap.recorded if could_be_further else 0,
        overstated=overlap.recorded if overlap.is_lower and overlap.is_assumed else 0,
        is_further=could_be_further and not overlap.is_assumed,
    )


def _must_refuse(order: Order, role: str) -> bool:
    if order.status in (Status.REFUSED, Status.RETURNED):
        return False
    if order.status == Status.DELIVERED:
        check_step(order, Status.REFUSED)
    check_may_close(role, order)
    return True
