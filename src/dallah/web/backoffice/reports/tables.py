"""The report's tables, which its page and its file share."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from dallah.infra.spreadsheets.csv_writer import Cell
from dallah.shop.money import decimal_string
from dallah.shop.pricing.quote import percent
from dallah.shop.reports.addons import AddonSales
from dallah.shop.reports.facts import Figures
from dallah.shop.reports.period import Step
from dallah.shop.reports.sales import Sales
from dallah.shop.reports.takings import Takings
from dallah.shop.reports.vat_return import Box, BoxFigures


class Table(NamedTuple):
    title: str
    heads: list[str]
    rows: list[list[Cell]]
    foot: list[Cell]


class Tables:
    def __init__(self, currency: str, *, with_vat: bool) -> None:
        self._currency, self._with_vat = currency, with_vat

    def vat_return(self, boxes: Mapping[Box, BoxFigures]) -> Table:
        labels = {
            Box.STANDARD: _("Standard-rated sales"),
            Box.ZERO_RATED: _("Zero-rated domestic sales"),
            Box.EXPORTS: pgettext("VAT return", "Exports"),
            Box.EXEMPT: _("Exempt sales"),
        }
        return self._boxes(_("VAT return: sales"), labels, _("Total sales"), boxes)

    def outside_return(self, boxes: Mapping[Box, BoxFigures]) -> Table:
        """It has only the rows that are not zero."""
        labels = {
            Box.OUT_OF_SCOPE: _("Sales outside the scope of VAT"),
            Box.WITHOUT_RATE: _("Sales while the shop charged no VAT"),
        }
        used = {box: label for box, label in labels.items() if any(boxes[box])}
        return self._boxes(_("Sales that are not in the return"), used, _("Total"), boxes)

    def _boxes(
        self, title: str, labels: Mapping[Box, str], foot: str, boxes: Mapping[Box, BoxFigures]
    ) -> Table:
        sums = map(sum, zip(*(boxes[box] for box in labels), strict=True))
        return Table(
            title,
            ["", _("Amount"), _("Adjustment"), _("VAT amount")],
            [self._row([label], *boxes[box]) for box, label in labels.items()],
            self._row([foot], *sums),
        )

    def summary(self, whole: Figures) -> Table:
        sold = (whole.taxed, whole.exempt, whole.vat, whole.total)
        back = (whole.credited_taxed, whole.credited_exempt, whole.credited_vat, whole.credited)
        net = (whole.net_taxed, whole.net_exempt, whole.net_vat, whole.net)
        labels = (_("Taxed, before VAT"), _("Without VAT"), _("VAT"), _("Total"))
        *rows, foot = (
            self._row([label], *each) for label, *each in zip(labels, sold, back, net, strict=True)
        )
        return Table(_("Sales and VAT"), ["", _("Gross sales"), _("Credits"), _("Net")], rows, foot)

    def by_rate(self, sales: Sales) -> Table:
        def row(label: str, of: Figures) -> list[Cell]:
            return self._row([label], of.net_taxed, of.net_vat)

        return Table(
            _("VAT by rate, after credits"),
            [_("VAT rate"), _("Taxed, before VAT"), _("VAT")],
            [row(f"{percent(rate)}%", figures) for rate, figures in sales.by_rate.items()],
            row(_("Total"), sales.whole),
        )

    def by_method(self, takings: Sequence[Takings]) -> Table:
        def row(of: Takings) -> list[Cell]:
            return self._row([of.method], of.received, of.refunded, of.net)

        received, refunded = sum(t.received for t in takings), sum(t.refunded for t in takings)
        return Table(
            _("Money received and refunded"),
            [_("Payment method"), _("Money in"), _("Money out"), _("Net")],
            [row(each) for each in takings],
            row(Takings(_("Total"), received, refunded)),
        )

    def by_addon(self, addons: Sequence[AddonSales]) -> Table:
        units, total = sum(each.units for each in addons), sum(each.total for each in addons)
        return Table(
            _("Add-ons sold, before discounts and credits"),
            [_("Add-on"), _("Quantity"), _("Amount")],
            [self._row([each.label, each.units], each.total) for each in addons],
            self._row([_("Total"), units], total),
        )

    def by_step(self, sales: Sales, step: Step) -> Table:
        """Days or months in which nothing happened are left out."""
        columns = {  # a phone shows only the first two or three
            "total": _("Gross sales"),
            "net": _("Net"),
            "credited": _("Credits"),
            "taxed": _("Taxed, before VAT"),
            "exempt": _("Without VAT"),
            "vat": _("VAT"),
            "net_vat": _("VAT after credits"),
            "net_fees": _("Shipping and fees after credits"),
            "net_discounts": _("Discounts after credits"),
        }
        if not self._with_vat:
            for name in ("taxed", "exempt", "vat", "net_vat"):
                del columns[name]

        def row(label: date | str, of: Figures) -> list[Cell]:
            return self._row([label, of.orders], *(getattr(of, name) for name in columns))

        return Table(
            _("By day") if step == "day" else _("By month"),
            [_("Date"), _("Orders"), *columns.values()],
            [
                row(when if step == "day" else f"{when:%Y-%m}", figures)
                for when, figures in sales.by_step.items()
                if figures != Figures()
            ],
            row(_("Total"), sales.whole),
        )

    def _row(self, start: list[Cell], *amounts: int) -> list[Cell]:
        return [*start, *(Decimal(decimal_string(n, self._currency)) for n in amounts)]


def sheet_rows(tables: Sequence[Table]) -> Iterator[Sequence[Cell]]:
    for table in tables:
        top: list[Sequence[Cell]] = [[], [table.title], table.heads]
        yield from (*top, *table.rows, table.foot)


def shown(table: Table) -> Table:
    """Return the table with its cells as text, so that Django does not localise the numbers."""

    def texts(row: list[Cell]) -> list[Cell]:
        return [f"{cell:,}" if isinstance(cell, int | Decimal) else str(cell) for cell in row]

    return table._replace(rows=[texts(row) for row in table.rows], foot=texts(table.foot))
