"""Reads a table of orders. Rows with one number are one order, wherever they stand."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

from babel.numbers import is_currency
from django.utils.translation import gettext as _

from dallah.shop.customers.contact_addresses import address_parts
from dallah.shop.customers.models import Source
from dallah.shop.history.cells import Cells
from dallah.shop.history.disk_map import DiskMap
from dallah.shop.history.records import CustomerRecord, OrderRecord
from dallah.shop.history.statuses import status_of
from dallah.shop.import_export.numbers import Numbers, currency_names
from dallah.shop.import_export.records import BadRow, excerpt
from dallah.shop.import_export.sheet import Row, header_key
from dallah.shop.money import CURRENCIES, decimal_string
from dallah.shop.refusal import BadInput
from dallah.shop.text import ascii_digits, one_line

MOST_LINES, LONGEST_NUMBER, LONGEST_ITEM = 1000, 64, 300

_AMOUNTS = ("subtotal", "discount", "shipping", "fees", "tax", "refunded")
_DEDUCTED = ("discount", "refunded")  # which some shops write below zero
_TEXTS = ("coupon_code", "payment_method", "shipping_method", "tracking_number")
_SALLA_ITEM = re.compile(r"(?:\(SKU:([^()]{0,100})\))?(.{1,300}?)\(Qty: ?([0-9]{1,6})\)[\s,']*")

_Item = tuple[str, int | None, str]  # name, quantity and SKU


class RefusedOrder(BadRow):
    """An order that cannot be read, with its total and currency if those can."""

    total: tuple[int, str] | None = None


class OrderRows:
    def __init__(self, cells: Cells, currency: str) -> None:
        self._cells, self._currency = cells, currency
        self._numbers: dict[str, Numbers] = {}  # by currency

    def __iter__(self) -> Iterator[OrderRecord | RefusedOrder]:
        for offsets, row_numbers in self._groups():
            self._cells.warnings = []
            rows = [self._cells.row_at(offset) for offset in offsets]
            is_fetched = self._cells.source == Source.WOOCOMMERCE
            label = f"#{excerpt(_number_in(rows[0]))}" if is_fetched else ""
            try:
                record = self._order(rows)
            except BadRow as fault:
                reason = f"{label}: {fault}" if label else str(fault)
                refused = RefusedOrder(fault.row, reason, row_numbers)
                with suppress(BadInput):
                    currency = self._currency_of(rows[0])
                    if (total := self._amount(rows[0], "total", currency)) is not None:
                        refused.total = total, currency
                yield refused
            else:
                record.buyer.label = label
                yield record

    def _groups(self) -> Iterator[tuple[list[int], list[int]]]:
        """Yield each order's offsets, of one row more than it may have, and all its row numbers."""
        with closing(DiskMap()) as groups:
            key, offsets, numbers = "", list[int](), list[int]()
            for line in self._cells.sheet.lines:
                row = self._cells.row(line)
                # A row with nothing but an item goes on with the order above it.
                goes_on = key and not (row["total"] or row["date"] or row["email"] or row["phone"])
                own = _number_in(row) or (key if goes_on else f"\n{row.number}")
                if own != key:
                    if key:
                        groups[key] = offsets, numbers
                    key, (offsets, numbers) = own, groups.get(own) or ([], [])
                offsets += [line.offset] if len(offsets) <= MOST_LINES else []
                numbers.append(row.number)
            if key:
                groups[key] = offsets, numbers
            yield from groups.values()

    def _order(self, rows: list[Row]) -> OrderRecord:
        cells = self._cells
        if len(rows) > MOST_LINES:
            raise _too_many_lines(rows[0])
        for row in rows:
            row.check_width()
        head = self._head(rows)
        number = ascii_digits(head.code("number")).lstrip("#'")
        if not number or len(number) > LONGEST_NUMBER:
            message = _("An order needs a number, of at most %(most)s characters.")
            raise BadRow(head.number, message % {"most": LONGEST_NUMBER})
        currency = self._currency_of(head)
        total, placed_at = (
            self._amount(head, "total", currency),
            head.read("date", cells.dates.start),
        )
        if total is None or placed_at is None:
            raise BadRow(head.number, _("An order needs its date and its total."))
        buyer = cells.person(head)
        buyer.created_at = placed_at
        values = {"number": number, "placed_at": placed_at, "total": total, "currency": currency}
        values |= self._details(head, currency) | _buyer_values(head, buyer)
        if any(field in head for field in ("items", "item_name", "item_sku")):
            values["lines"] = self._lines(rows, head, currency)
        return OrderRecord(buyer, values)

    def _head(self, rows: list[Row]) -> Row:
        """Return a row with the order's own cells, from the first of its rows that has each."""
        head = self._cells.row(rows[0].line)
        for row in rows[1:]:
            for field in ("total", "email", "phone"):
                if head[field] and row[field] and head[field].lower() != row[field].lower():
                    column = excerpt(row.sheet.names[row.sheet.columns[field]])
                    message = _(
                        "Row %(row)s has the same order number but another “%(column)s”. "
                        "Make them agree, or give each order its own number."
                    )
                    raise BadRow(row.number, message % {"row": head.number, "column": column})
            head.update({field: text for field, text in row.items() if text and not head[field]})
        return head

    def _details(self, head: Row, currency: str) -> dict[str, Any]:
        cells = self._cells
        values: dict[str, Any] = {f: cells.text(head, f, 100) for f in _TEXTS if f in head}
        for field in filter(head.__contains__, _AMOUNTS):
            amount = self._amount(head, field, currency)
            if amount is None and field != "subtotal":
                amount = 0
            values[field] = abs(amount or 0) if field in _DEDUCTED else amount
        if any(field in head for field in ("status", "payment_status", "cancelled_at")):
            states = [cells.text(head, field, 48) for field in ("status", "payment_status")]
            values["status"] = status_of(*states, is_cancelled=bool(head["cancelled_at"]))
            values["source_status"] = ", ".join(filter(None, states))
        if "note" in head:
            values["note"] = cells.note(head)
        if changed_at := cells.moment(head, "changed_at"):
            values["changed_at"] = changed_at
        with suppress(BadRow):  # a spreadsheet has shortened it, and the number will do
            if source_id := head.code("source_id"):
                values["source_id"] = source_id[:LONGEST_NUMBER]
        return values

    def _lines(self, rows: list[Row], head: Row, currency: str) -> list[dict[str, Any]]:
        # Shopify has an order's total on its first row only, so a second begins a copy of it.
        copies = [at for at, row in enumerate(rows) if row["total"]][1:]
        if copies and self._cells.source == Source.SHOPIFY:
            self._cells.warn(
                rows[copies[0]], _("The order is in the file twice. It was read once.")
            )
            rows = rows[: copies[0]]
        itemised = (row for row in rows if row["item_name"] or row["item_sku"])
        lines = [self._line(row, currency) for row in itemised] or self._items(head)
        if len(lines) > MOST_LINES:
            raise _too_many_lines(head)
        return lines

    def _line(self, row: Row, currency: str) -> dict[str, Any]:
        quantity = row.quantity("item_quantity")
        quantity = 1 if quantity is None else quantity
        total = self._amount(row, "item_total", currency)
        if total is None and (price := self._amount(row, "item_price", currency)) is not None:
            total = price * quantity
        name, sku = (
            self._cells.text(row, field, LONGEST_ITEM) for field in ("item_name", "item_sku")
        )
        return {"name": name or sku, "sku": sku, "quantity": quantity, "total": total}

    def _items(self, head: Row) -> list[dict[str, Any]]:
        """Read a cell of all the items: Salla's JSON or text, or else one item on each line."""
        text = head["items"]
        items: Sequence[_Item] = (
            _json_items(text)
            or _salla_items(one_line(text).lstrip("'"))
            or [(name, None, "") for name in text.splitlines() if name.strip()]
        )
        return [
            {
                "name": self._cells.shortened(head, one_line(name), LONGEST_ITEM),
                "sku": one_line(sku)[:LONGEST_ITEM],
                "quantity": count,
                "total": None,
            }
            for name, count, sku in items[: MOST_LINES + 1]
        ]

    def _currency_of(self, row: Row) -> str:
        def code(text: str) -> str:
            if is_currency(text.upper()):
                return text.upper()
            for each in (self._currency, *CURRENCIES):
                names = list(map(header_key, currency_names(each)))
                # "ريال" alone is the shop's own riyal, and says nothing in a shop of dirhams.
                if header_key(text) in names and (each == self._currency or " " in text):
                    return each
            raise BadInput(_("Write the currency's code, like SAR."))

        return row.read("currency", code) or self._currency

    def _amount(self, row: Row, field: str, currency: str) -> int | None:
        if not row.get(field):
            return None
        if currency not in self._numbers:
            cells = row.sheet.cells("total", *_AMOUNTS, "item_price", "item_total")
            self._numbers[currency] = Numbers(currency, cells)

        def amount(text: str) -> int:
            text = text.removeprefix("'")
            value, is_rounded = self._numbers[currency].rounded_price(text.removeprefix("-"))
            if is_rounded and field == "total":  # the parts, such as a price less VAT, often are
                reason = _("The amount %(text)s was rounded to %(amount)s.")
                facts = {"text": excerpt(text), "amount": decimal_string(value, currency)}
                self._cells.warn(row, reason % facts)
            return -value if text.startswith("-") else value

        return row.read(field, amount)


def _number_in(row: Row) -> str:
    return ascii_digits(row["number"]).lstrip("#'")


def _too_many_lines(row: Row) -> BadRow:
    message = _("An order can have %(most)s items. Check the column of order numbers.")
    return BadRow(row.number, message % {"most": MOST_LINES})


def _json_items(text: str) -> list[_Item]:
    """Read Salla's `[[name, quantity, SKU, …], …]`. Sources disagree on the prices that follow."""
    try:
        items = json.loads(text)
        return [(str(name), int(count), str(sku or "")) for name, count, sku, *_prices in items]
    except (ValueError, TypeError, OverflowError, RecursionError):
        return []


def _salla_items(text: str) -> list[_Item]:
    """Read `(SKU: A-1) name (Qty: 2), …`. Return nothing unless the whole text has that form."""
    items, at = list[_Item](), 0
    while found := _SALLA_ITEM.match(text, at):
        items.append((found[2], int(found[3]), found[1] or ""))
        at = found.end()
    return items if at == len(text) else []


def _buyer_values(head: Row, buyer: CustomerRecord) -> dict[str, str]:
    """The columns that say who ordered. One that the file has no column for is left out."""
    addresses = [*("\n".join(address_parts(each)) for each in buyer.addresses), "", ""]
    given = {
        "name": (buyer.name, "name"),
        "email": (buyer.email, "email"),
        "phone": (buyer.phone, "phone"),
        "address": (addresses[0], "address"),
        "billing_address": (addresses[1], "billing_address"),
    }
    return {name: value for name, (value, field) in given.items() if value or field in head}
