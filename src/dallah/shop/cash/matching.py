"""Finding the order that each row of a courier's sheet is about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from dallah.shop.cash.reading import Report
from dallah.shop.orders.models import Order
from dallah.shop.refusal import BadInput


def matched(reports: Sequence[Report]) -> Iterator[tuple[Report, Order | None]]:
    """A report that fits no one order, or repeats an earlier row's, gains a `fault`."""
    numbers = [report.number for report in reports if report.number]
    codes = [report.tracking for report in reports if report.tracking]
    by_number: dict[int, Order] = {}
    by_code: defaultdict[str, list[Order]] = defaultdict(list)
    named = Order.objects.filter(Q(number__in=numbers) | Q(tracking_number__in=codes))
    for each in named.prefetch_related("lines", "credits", "payments"):
        by_number[each.number] = each
        if each.tracking_number:
            by_code[each.tracking_number].append(each)
    first_rows: dict[int, int] = {}
    for report in reports:
        if report.fault:
            yield report, by_number.get(report.number or 0)
            continue
        try:
            order = _order_of(report, by_number, by_code[report.tracking])
        except BadInput as refusal:
            yield report._replace(fault=str(refusal)), None
            continue
        if (first := first_rows.setdefault(order.number, report.row)) != report.row:
            why = _("This order is already on row %(row)s. Give each order one row.")
            report = report._replace(fault=why % {"row": first})
        yield report, order


def _order_of(report: Report, by_number: dict[int, Order], tracked: list[Order]) -> Order:
    facts = {"number": report.number, "code": report.tracking}
    if report.number is None:
        if len(tracked) == 1:
            return tracked[0]
        why = _("No single order has the tracking number %(code)s. Add the order's number.")
        raise BadInput(why % facts)
    if (order := by_number.get(report.number)) is None:
        raise BadInput(_("There is no order %(number)s.") % facts)
    if tracked and order not in tracked:
        why = _("The tracking number %(code)s belongs to order %(number)s. Correct the row.")
        raise BadInput(why % (facts | {"number": tracked[0].number}))
    return order
