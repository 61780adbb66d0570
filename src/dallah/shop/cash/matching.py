"""Matches each row of a courier's sheet to an order."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from dallah.shop.cash.sheet_parsing import SheetRow
from dallah.shop.orders.models import TRACKED, Order
from dallah.shop.refusal import BadInput

Matched = list[tuple[SheetRow, Order | None]]


def match_orders(rows: Sequence[SheetRow]) -> Matched:
    """Pair rows with orders. A row that is unmatched, ambiguous or duplicated gets a `fault`."""
    numbers = [row.number for row in rows if row.number]
    codes = [row.tracking for row in rows if row.tracking]
    by_number: dict[int, Order] = {}
    by_code: defaultdict[str, list[Order]] = defaultdict(list)
    named = Order.objects.filter(Q(number__in=numbers) | TRACKED & Q(tracking_number__in=codes))
    for each in named.prefetch_related("lines", "credits", "payments"):
        by_number[each.number] = each
        if each.tracking_number:
            by_code[each.tracking_number].append(each)
    matched: Matched = []
    first_rows: dict[int, int] = {}
    for row in rows:
        if row.fault:
            matched.append((row, by_number.get(row.number or 0)))
            continue
        try:
            order = _order_of(row, by_number, by_code[row.tracking])
        except BadInput as refusal:
            matched.append((row._replace(fault=str(refusal)), None))
            continue
        if (first := first_rows.setdefault(order.number, row.row)) != row.row:
            why = _("This order is already on row %(row)s. Give each order one row.")
            row = row._replace(fault=why % {"row": first})
        matched.append((row, order))
    return _without_shared_codes(matched)


def _order_of(row: SheetRow, by_number: dict[int, Order], tracked: list[Order]) -> Order:
    facts = {"number": row.number, "code": row.tracking}
    if row.number is None:
        if len(tracked) == 1:
            return tracked[0]
        why = _("No single order has the tracking number %(code)s. Add the order's number.")
        raise BadInput(why % facts)
    if (order := by_number.get(row.number)) is None:
        raise BadInput(_("There is no order %(number)s.") % facts)
    if tracked and order not in tracked:
        why = _("The tracking number %(code)s belongs to order %(number)s. Correct the row.")
        raise BadInput(why % (facts | {"number": tracked[0].number}))
    return order


def _without_shared_codes(matched: Matched) -> Matched:
    """Refuse the rows that give one new tracking number to several orders."""
    sharing: defaultdict[str, list[SheetRow]] = defaultdict(list)
    for row, order in matched:
        if order and not row.fault and row.tracking not in ("", order.tracking_number):
            sharing[row.tracking.casefold()].append(row)
    why = _("Rows %(rows)s have the same tracking number, %(code)s. Correct them.")
    faults = {
        row.row: why % {"rows": _(", ").join(str(r.row) for r in rows[:5]), "code": row.tracking}
        for rows in sharing.values()
        if len(rows) > 1
        for row in rows
    }
    return [(row._replace(fault=faults.get(row.row, row.fault)), order) for row, order in matched]
