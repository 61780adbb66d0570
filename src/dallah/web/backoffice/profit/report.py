"""The profit report's page and its files."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from django import forms
from django.http.response import HttpResponseBase
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from dallah.infra.database.replicas import on_replica
from dallah.infra.spreadsheets.csv_writer import Cell, csv_bytes
from dallah.shop.accounts.roles import Right
from dallah.shop.money import currency_symbol, decimal_string
from dallah.shop.orders.sources import source_label, source_name
from dallah.shop.refusal import BadInput
from dallah.shop.reports.order_profit import Profit, total_of
from dallah.shop.reports.period import DAY, Period, presets
from dallah.shop.reports.profit import Grouping, ProfitRow, only_source, orders_to_read, profit_in
from dallah.shop.store.models import Store
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import CSV, Export
from dallah.web.backoffice.exports.views import send_or_prepare
from dallah.web.backoffice.forms.base import form_page
from dallah.web.backoffice.listing import tabs_of
from dallah.web.backoffice.reports.forms import PRESETS, DaysForm
from dallah.web.backoffice.reports.tables import Table, shown
from dallah.web.responses.bare_page import HTML
from dallah.web.responses.downloads import download

MOST_ROWS = 200  # on the page; the file has all
MOST_IN_A_REQUEST = 1000  # orders, for the grouping by product, which has no stored sums

_PAGE = "backoffice/profit/report.html"
_GROUPINGS = {
    Grouping.SOURCE: gettext_lazy("Source"),
    Grouping.CAMPAIGN: gettext_lazy("Campaign"),
    Grouping.COUPON: gettext_lazy("Coupon"),
    Grouping.PRODUCT: gettext_lazy("Product"),
    Grouping.CITY: gettext_lazy("City"),
}
_COUNTS = ("delivered", "refused", "on_way")


class ProfitForm(DaysForm):
    by = forms.ChoiceField(choices=list(_GROUPINGS.items()), widget=forms.HiddenInput)


class _Asked:
    """The report that a query string asks for. `period` is `None` if the form has errors."""

    def __init__(self, request: StaffRequest) -> None:
        store, asked = request.store, request.GET.copy()
        preset, self.tabs = tabs_of(request, {"recent": _("The last 30 days")} | PRESETS)
        if "first" in asked:
            self.tabs = [tab._replace(current=False) for tab in self.tabs]
        else:
            today, zone = timezone.localdate(), store.time_zone
            usual = presets(today, zone).get(preset) or Period(today - 29 * DAY, today, zone)
            asked["first"], asked["last"] = str(usual.first), str(usual.last)
        self.by = next((each for each in Grouping if each == asked.get("by")), Grouping.SOURCE)
        asked["by"], self.source = self.by.value, source_name(asked.get("source", "")[:200])
        self.form = ProfitForm(store, asked)
        self.period = self.form.period()


class ProductSheet(Export):
    """Profit by product as a spreadsheet, for a period with too many orders for a request."""

    title = gettext_lazy("Profit by product")
    needs = Right.SEE_REPORTS
    extension = "csv"

    def __init__(self, request: StaffRequest) -> None:
        super().__init__(request)
        asked = _Asked(request)
        if asked.period is None:
            raise BadInput(_("Choose a date between the years 2000 and 2100."))
        self.period, self.source = asked.period, asked.source
        self.name = _file_name(self.period, Grouping.PRODUCT, self.extension)

    def is_small(self) -> bool:
        return False

    def count(self) -> int:
        return orders_to_read(profit_in(self.period, Grouping.SOURCE))

    def start(self) -> Iterator[bytes]:
        def read() -> list[ProfitRow]:
            self.done = 0  # a replica that fails leaves the primary to begin again
            return profit_in(self.period, Grouping.PRODUCT, self.source, on_orders=self.advance)

        yield self.write(on_replica(read))

    def write(self, rows: list[ProfitRow]) -> bytes:
        return _spreadsheet(rows, Grouping.PRODUCT, self.request.store, self.period, self.source)


class ProductTable(ProductSheet):
    """The same as the page's table, which a phone can open."""

    is_inline = True
    extension = "html"
    content_type = HTML

    def write(self, rows: list[ProfitRow]) -> bytes:
        context = _shown(rows, Grouping.PRODUCT, self.request.store)
        context |= {"store": self.request.store, "title": self.title, "period": self.period}
        context |= {"source_label": source_label(self.source), "warning": _warning(self.period)}
        return render_to_string("backoffice/profit/prepared.html", context).encode()


def profit_report(request: StaffRequest) -> HttpResponseBase:
    """Show the report for the form's dates or a preset. With `?csv`, download it."""
    asked, store = _Asked(request), request.store
    by, source, period = asked.by, asked.source, asked.period
    frame = {"title": _("Profit"), "tabs": asked.tabs, "groupings": _GROUPINGS, "by": by}
    frame |= {"source": source, "source_label": source_label(source)}
    if period is None:
        return form_page(request, _PAGE, asked.form, **frame)

    by_product = by == Grouping.PRODUCT
    by_source = on_replica(lambda: profit_in(period, Grouping.SOURCE)) if by_product else []
    needs_job = orders_to_read(by_source) > MOST_IN_A_REQUEST
    if needs_job and ("csv" in request.GET or "prepare" in request.GET):
        return send_or_prepare((ProductSheet if "csv" in request.GET else ProductTable)(request))
    if needs_job:  # every grouping has the same total, so the page can give that before the job
        rows = only_source(by_source, source)
    else:
        rows = on_replica(lambda: profit_in(period, by, source))
    if "csv" in request.GET:
        content = _spreadsheet(rows, by, store, period, source)
        return download(content, _file_name(period, by, "csv"), CSV)
    whole = total_of(row.figures for row in rows)
    return form_page(
        request,
        _PAGE,
        asked.form,
        **frame,
        **_shown(rows, by, store),
        needs_job=needs_job,
        warning=_warning(period),
        whole=whole,
        steps=[(label, -getattr(whole, name)) for name, label in _costs().items()],
        spent=-whole.spend,
    )


def _warning(period: Period) -> str:
    if period.lacks_archived_orders():
        return _("These figures are incomplete: some orders of this period are archived.")
    return ""


def _file_name(period: Period, by: Grouping, extension: str) -> str:
    return f"profit-by-{by}-{period.first}-{period.last}.{extension}"


def _spreadsheet(
    rows: list[ProfitRow], by: Grouping, store: Store, period: Period, source: str
) -> bytes:
    table = _table(rows, by, store.currency, every_column=True)
    about: list[Cell] = [store.label, period.first, period.last, store.currency]
    about += filter(None, (source_label(source), _warning(period)))
    return csv_bytes([about, table.heads, *table.rows, table.foot])


def _shown(rows: list[ProfitRow], by: Grouping, store: Store) -> dict[str, Any]:
    rows = _shortened(rows)
    table = shown(_table(rows, by, store.currency, every_column=False))
    cells = list(zip(rows, table.rows, strict=True))
    return {"table": table, "rows": cells, "unit": currency_symbol(store.currency)}


def _shortened(rows: list[ProfitRow]) -> list[ProfitRow]:
    """Sum the middle of a long list, since its best and its worst rows matter most."""
    if len(rows) <= MOST_ROWS:
        return rows
    half = MOST_ROWS // 2
    others = total_of(row.figures for row in rows[half:-half])
    return [
        *rows[:half],
        ProfitRow(_("The rest, listed in the spreadsheet"), others),
        *rows[-half:],
    ]


def _costs() -> dict[str, str]:
    return {
        "discounts": _("Discounts"),
        "refunds": pgettext("profit", "Refunds"),
        "vat": _("VAT"),
        "goods": _("Cost of goods"),
        "shipping": _("Cost of shipping"),
        "refusals": _("Cost of refused parcels"),
        "shortfalls": _("Cash shortfalls"),
    }


def _table(rows: Sequence[ProfitRow], by: Grouping, currency: str, *, every_column: bool) -> Table:
    """A phone shows only the first columns, so the result comes before what it is made of."""
    whole, in_units = total_of(row.figures for row in rows), by == Grouping.PRODUCT
    columns = {
        "after_spend": _("Profit after spend"),
        "profit": _("Profit"),
        "spend": pgettext("profit", "Spend"),
        "sales": pgettext("profit", "Sales"),
        "delivered": _("Units delivered") if in_units else _("Orders delivered"),
        "refused": _("Units refused") if in_units else _("Orders refused"),
        **_costs(),
        "without_cost": _("Sales with no cost"),
        "on_way": _("Units on their way") if in_units else _("Orders on their way"),
        "on_way_total": _("Value on its way"),
    }
    if not every_column:
        unused = {name for name in columns if not any(getattr(r.figures, name) for r in rows)}
        unused |= set() if whole.spend else {"after_spend"}
        columns = {n: h for n, h in columns.items() if n not in unused or n in ("profit", "sales")}

    def cells(label: str, figures: Profit) -> list[Cell]:
        values = ((name, getattr(figures, name)) for name in columns)
        return [
            label,
            *(n if name in _COUNTS else Decimal(decimal_string(n, currency)) for name, n in values),
        ]

    title = str(_GROUPINGS[by])
    body = [cells(row.label, row.figures) for row in rows]
    return Table(title, [title, *columns.values()], body, cells(_("Total"), whole))
