"""What a row of a courier's sheet would do to its order. Nothing is changed here."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from django.utils.translation import gettext as _

from dallah.shop.accounts.roles import Right, may
from dallah.shop.cash.reading import Report
from dallah.shop.fulfilment.progress import check_has_units
from dallah.shop.fulfilment.rights import check_may_close
from dallah.shop.money import format_money
from dallah.shop.orders.models import Order, Status
from dallah.shop.orders.status import check_step
from dallah.shop.refusal import BadInput

_UNSENT = (Status.PENDING, Status.CONFIRMED)


@dataclass(frozen=True)
class Plan:
    ship: bool = False  # or correct the tracking number
    deliver: bool = False
    refuse: bool = False
    cash: int = 0  # to record
    short: int = 0  # left due although the courier has accounted for the order
    excess: int = 0  # reported beyond the order's price, and not recorded
    note_excess: bool = False  # the timeline does not have it yet
    withheld: int = 0  # not recorded, because the role may not

    @property
    def changes(self) -> bool:
        return self.ship or self.deliver or self.refuse or bool(self.cash) or self.note_excess


def plan_for(report: Report, order: Order, remitted: Sequence[int], role: str) -> Plan:
    """`remitted` is the cash recorded since the order was handed over, oldest first."""
    if report.collected and report.outcome not in ("", Status.DELIVERED):
        raise BadInput(_("Cash is reported for a parcel that was not delivered. Correct the row."))
    outcome = Status.DELIVERED if report.collected else report.outcome
    if not outcome and not report.tracking:
        return Plan()
    if order.status in (Status.AWAITING_PAYMENT, Status.CANCELLED):
        check_step(order, Status.SHIPPED)
    if order.status in _UNSENT:
        check_has_units(order)
        ship = bool(report.tracking) or outcome != Status.DELIVERED
    else:
        ship = order.status == Status.SHIPPED and report.tracking not in ("", order.tracking_number)
    if outcome == Status.REFUSED:
        return Plan(ship=ship, refuse=_must_refuse(order, role))
    if outcome != Status.DELIVERED:
        return Plan(ship=ship)
    if order.status == Status.REFUSED:
        check_step(order, Status.DELIVERED)
    deliver = order.status in (*_UNSENT, Status.SHIPPED)
    if report.collected is None:
        return Plan(ship=ship, deliver=deliver)
    new = _new_cash(report.collected, remitted, order)
    cash = min(new, max(order.due, order.cash_unrecorded))  # `collectable`, once delivered
    allowed = may(role, Right.RECORD_PAYMENTS)
    return Plan(
        ship=ship,
        deliver=deliver,
        cash=cash if allowed else 0,
        withheld=0 if allowed else cash,
        short=max(0, order.due - cash) if order.is_cod else 0,
        excess=new - cash,
    )


def _must_refuse(order: Order, role: str) -> bool:
    if order.status in (Status.REFUSED, Status.RETURNED):
        return False
    if order.status == Status.DELIVERED:
        check_step(order, Status.REFUSED)
    check_may_close(role, order)
    return True


def _new_cash(collected: int, remitted: Sequence[int], order: Order) -> int:
    """Judged by the amount and not by the file, which may have been saved again or extended."""
    if collected in (0, *remitted, *accumulate(remitted)):  # seen before
        return 0
    if collected in (order.due, order.cash_unrecorded):  # the rest of a short remittance
        return collected
    if collected > sum(remitted):  # a new total
        return collected - sum(remitted)
    raise BadInput(
        _(
            "%(amount)s is already recorded for this order. Write all that has been "
            "collected for it, or record the payment on the order's page."
        )
        % {"amount": format_money(sum(remitted), order.currency)}
    )
