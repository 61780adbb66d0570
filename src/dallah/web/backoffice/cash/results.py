"""The page that says what each row of a courier's sheet will do, or has done."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.contrib import messages
from django.core import signing
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from dallah.shop.cash.planning import Plan
from dallah.shop.cash.settlement import RowResult
from dallah.shop.cash.sheet_parsing import SheetRow
from dallah.shop.order_batches.models import Action, OrderBatch
from dallah.shop.orders.models import Order
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.listing import Pages, page_in

ROWS_SALT = "courier-sheet-rows"


class Line(NamedTuple):
    row: SheetRow
    order_id: UUID | None
    paid: int  # the order's, when the plan was made
    plan: Plan

    @property
    def is_flagged(self) -> bool:
        plan = self.plan
        amounts = (plan.short, plan.owed, plan.excess, plan.withheld, plan.earlier, plan.overstated)
        return bool(self.row.fault or self.row.warning or any(amounts))


def lines_of(results: Sequence[RowResult]) -> list[Line]:
    return [
        Line(row, order.pk, order.paid, plan) if order else Line(row, None, 0, plan)
        for row, order, plan in results
    ]


def preview_page(
    request: StaffRequest, rows: Sequence[SheetRow], lines: list[Line], *, has_cash: bool
) -> TemplateResponse:
    questions = [line for line in lines if line.plan.earlier]
    asked = [(line.row.row, line.paid) for line in questions]
    return _page(
        request,
        lines,
        questions,
        title=_("Check the sheet"),
        # The rows wait in the page, so that what is recorded is what was previewed.
        rows=signing.dumps([rows, asked], salt=ROWS_SALT, compress=True),
        no_cash=not has_cash,
    )


def recorded_page(request: StaffRequest, lines: list[Line], *, left: int = 0) -> TemplateResponse:
    return _page(request, lines, [], title=_("What was recorded"), left=left)


def batch_results_page(request: StaffRequest, batch: OrderBatch) -> HttpResponse:
    rows = [SheetRow(*row) for row in batch.items]
    stored = batch.results.order_by("position").values_list("order_id", "fault", "paid", "plan")
    lines = [
        Line(row._replace(fault=fault), order_id, paid, Plan(**plan or {}))
        for row, (order_id, fault, paid, plan) in zip(rows, stored, strict=False)
    ]
    if batch.action == Action.RECORD_SHEET:
        return recorded_page(request, lines, left=len(rows) - len(lines))
    # What a sheet does depends on the role, so nobody confirms another person's preview.
    if batch.state == OrderBatch.State.STOPPED or batch.actor != request.user.email:
        messages.error(request, _("Nothing was recorded. Upload the file again."))
        return redirect("admin:courier")
    return preview_page(request, rows, lines, has_cash=batch.options["has_cash"])


def _page(
    request: StaffRequest, lines: list[Line], questions: list[Line], **more: object
) -> TemplateResponse:
    """The `questions` are on every page, since their answers are sent with the confirmation."""
    sums = {
        name: sum(getattr(line.plan, name) for line in lines)
        for name in ("changes", "refuse", "cash", "short", "owed", "excess", "withheld")
    }
    sums["refused"] = sum(bool(line.row.fault) for line in lines)
    others = [line for line in lines if not (questions and line.plan.earlier)]
    others.sort(key=lambda line: not line.is_flagged)
    page = page_in(request, Pages(others, len(others)))
    shown: list[Line] = [*questions, *page]
    orders = Order.objects.only("number", "name").in_bulk(
        {each.order_id for each in shown} - {None}
    )
    results = [RowResult(line.row, orders.get(line.order_id), line.plan) for line in shown]
    context = {"results": results, "page": page, "sums": sums, "has_questions": bool(questions)}
    return TemplateResponse(request, "backoffice/cash/results.html", context | more)
