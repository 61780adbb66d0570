from django.http import HttpResponse, QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _

from dallah.infra.database.replicas import on_replica
from dallah.infra.spreadsheets.csv_writer import Cell, csv_bytes
from dallah.shop.catalog.vat import products_without_vat_reason
from dallah.shop.money import currency_symbol
from dallah.shop.reports.addons import AddonSales, addon_sales_in
from dallah.shop.reports.period import Period, presets
from dallah.shop.reports.sales import Sales, sales_in
from dallah.shop.reports.sums import reading_sums
from dallah.shop.reports.takings import Takings, takings_in
from dallah.shop.reports.vat_return import Box, BoxFigures, vat_return_in
from dallah.web.backoffice.area import StaffRequest
from dallah.web.backoffice.exports.base import CSV
from dallah.web.backoffice.forms.base import form_page
from dallah.web.backoffice.listing import tabs_of
from dallah.web.backoffice.reports.forms import PRESETS, PeriodForm
from dallah.web.backoffice.reports.tables import Tables, sheet_rows, shown
from dallah.web.responses.downloads import download

_PAGE = "backoffice/reports/report.html"


def report(request: StaffRequest) -> HttpResponse:
    """Show the report for the form's dates or a preset. With `?csv`, download it."""
    store = request.store
    preset, tabs = tabs_of(request, PRESETS)
    asked: QueryDict = request.GET
    if "first" in asked:
        tabs = [tab._replace(current=False) for tab in tabs]
    else:
        asked = _query_for(presets(timezone.localdate(), store.time_zone)[preset])
    form = PeriodForm(store, asked)
    frame = {"title": _("Reports"), "tabs": tabs}
    if (period := form.period()) is None:
        return form_page(request, _PAGE, form, **frame)

    step = form.cleaned_data["by"]

    def read() -> tuple[Sales, dict[Box, BoxFigures], list[Takings], list[AddonSales]]:
        with reading_sums(period.zone):
            sales = sales_in(period, step)
            with_vat = store.vat_number or store.tax_rate or any(sales.by_rate)
            boxes = vat_return_in(period, sales) if with_vat else {}
            return sales, boxes, takings_in(period), addon_sales_in(period)

    sales, boxes, takings, addons = on_replica(read)
    make, tables = Tables(store.currency, with_vat=bool(boxes)), {}
    if boxes:
        tables["vat_return"] = make.vat_return(boxes)
        if (outside := make.outside_return(boxes)).rows:
            tables["outside_return"] = outside
        tables |= {"summary": make.summary(sales.whole), "by_rate": make.by_rate(sales)}
    tables |= {"by_method": make.by_method(takings), "by_step": make.by_step(sales, step)}
    if addons:
        tables["by_addon"] = make.by_addon(addons)
    warning = ""
    if period.lacks_archived_orders():
        warning = _("These figures are incomplete: some orders of this period are archived.")
    if "csv" in request.GET:
        about: list[Cell] = [store.label, period.first, period.last, store.currency]
        about += [warning] if warning else []
        content = csv_bytes([about, *sheet_rows(list(tables.values()))])
        return download(content, f"sales-{period.first}-{period.last}.csv", CSV)
    has_exempt = bool(boxes and boxes[Box.EXEMPT].amount)
    return form_page(
        request,
        _PAGE,
        form,
        **frame,
        warning=warning,
        whole=sales.whole,
        unexplained=products_without_vat_reason().count() if has_exempt else 0,
        unit=currency_symbol(store.currency),
        tables={name: shown(table) for name, table in tables.items()},
    )


def _query_for(period: Period) -> QueryDict:
    step = "month" if period.days > 31 else "day"
    return QueryDict(f"first={period.first}&last={period.last}&by={step}")
