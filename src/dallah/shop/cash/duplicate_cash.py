"""Tells new cash on a courier's sheet from cash that has already been recorded.

A payment remembers the sheet that reported it, and an order has one row on a sheet. So a row is
a repeat if its order has a payment from the same sheet, and any other sheet brings new cash,
even an equal amount. Where that cannot be known for sure, the preview shows the assumption and
lets staff overrule it.
"""

from collections.abc import Sequence
from hashlib import sha256
from itertools import accumulate
from typing import NamedTuple

from dallah.shop.cash.matching import Matched
from dallah.shop.cash.models import CourierReport
from dallah.shop.cash.sheet_parsing import SheetRow
from dallah.shop.orders.models import COD, Order
from dallah.shop.payments.models import KEPT_BY_COURIER, Payment


class Overlap(NamedTuple):
    """Cash that has been recorded already, and that a row's amount may include."""

    recorded: int = 0
    is_assumed: bool = False  # unless staff say otherwise, only what goes beyond it is new
    is_lower: bool = False  # the row seems to correct it downwards, which only staff can do
    payments: Sequence[Payment] = ()  # recorded by hand; from now on they belong to this sheet


class Upload:
    """An uploaded courier sheet, which can recognise earlier copies of itself."""

    def __init__(self, matched: Matched) -> None:
        self._rows = {str(order.number): row.mark for row, order in matched if order}
        self._digest = sha256(repr(sorted(self._rows.items())).encode()).hexdigest()
        self._copies = {self._digest: True}

    def key_of(self, row: SheetRow) -> str:
        """Return the `Payment.sheet` key for this row.

        The key of one of the shop's own sheets includes the amount asked for, because a sheet that
        is downloaded again after a partial payment asks for less, and counts as a different sheet.
        """
        return self._digest if row.sheet is None else f"{row.sheet}/{row.asked}"

    def save(self) -> None:
        CourierReport.objects.get_or_create(digest=self._digest, defaults={"rows": self._rows})

    def overlap(self, row: SheetRow, order: Order) -> Overlap:
        if not order.paid:
            return Overlap()
        amount, held = row.collected or 0, order.due_from_courier
        cash = [each for each in order.payments.all() if each.method == COD]
        cash.sort(key=lambda payment: payment.created_at)
        if same := [each.amount for each in cash if self._is_same_sheet(row, each.sheet)]:
            # The row has been read before. Another figure corrects it, unless it is just the rest.
            return _restated(amount, same, unless=amount == held and _is_new(amount, same))
        if not cash or row.asked == held > 0:  # the sheet was made after the last payment
            return Overlap()
        by_hand = [each for each in cash if not each.sheet]
        for payments in (*([each] for each in by_hand), by_hand):
            if amount == sum(each.amount for each in payments):
                return Overlap(amount, is_assumed=True, payments=payments)
        kept = sum(each.amount for each in order.payments.all() if each.method == KEPT_BY_COURIER)
        amounts = [each.amount for each in cash]
        # More than the courier can still be holding is a running total or a correction.
        could_hold = max(held + kept, order.sheet_cash - sum(amounts))
        return _restated(amount, amounts, unless=amount <= could_hold)

    def _is_same_sheet(self, row: SheetRow, key: str) -> bool:
        """True if `key` names this sheet, even if it has since been sorted, corrected or extended.

        A courier's file is the same if it names most of the same orders, and at least one of their
        rows is unchanged.
        """
        if row.sheet is not None or not key:
            return key == self.key_of(row)
        if key not in self._copies:
            earlier = CourierReport.objects.filter(pk=key).first()
            rows = earlier.rows if earlier else {}
            shared = rows.keys() & self._rows.keys()
            unchanged = any(rows[number] == self._rows[number] for number in shared)
            self._copies[key] = unchanged and 2 * len(shared) > len(rows)
        return self._copies[key]


def _restated(amount: int, earlier: list[int], *, unless: bool) -> Overlap:
    """Take `amount` for a new total of the `earlier` payments, `unless` it is a further one."""
    is_lower = amount < sum(earlier) and _is_new(amount, earlier)
    return Overlap(sum(earlier), is_assumed=not unless, is_lower=is_lower)


def _is_new(amount: int, earlier: list[int]) -> bool:
    return amount not in (*earlier, *accumulate(earlier))
