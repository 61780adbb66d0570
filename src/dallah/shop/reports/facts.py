"""What one order adds to each figure. Reports, the stored sums and their audit all use these rules.

A change to them needs `models.RULES` raised.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from dallah.infra.uuid7 import milliseconds_of
from dallah.shop.money import share_of
from dallah.shop.orders.models import CLOSED, Status
from dallah.shop.orders.parts import Part, fee_vat_reason, parts_as_priced, with_tax
from dallah.shop.reports.order_profit import profit_of
from dallah.shop.reports.records import QUEUES, OrderRecord


class Kind(StrEnum):
    """Each comment gives a fact's key, and then its amounts."""

    # These count on the day of the invoice, credit, payment or refund.
    SALES = "sales"  # the VAT rate: `Figures`
    UNTAXED = "untaxed"  # the `VatReason`: sold, credited
    TAKINGS = "takings"  # the method and its two names: received, refunded
    ADDONS = "addons"  # the add-on's two names and its choice's: units, total
    # These count on the day that the order was placed.
    PLACED = "placed"  # nothing: orders, total
    SELLERS = "sellers"  # the variant's id: units and total, both less credits
    PROFIT = "profit"  # source, campaign, coupon, country and city: `Profit`
    QUEUED = "queued"  # a name in `QUEUES`: orders, amount


# A kind, a day like 2025-01-31, a key and amounts. It is a plain tuple, since it is stored as JSON.
Fact = tuple[str, str, tuple[Any, ...], tuple[int, ...]]


class Figures(NamedTuple):
    orders: int = 0
    total: int = 0  # with VAT
    exempt: int = 0  # all that bears no VAT; `vat_return` sorts it by its reason
    vat: int = 0
    fees: int = 0  # shipping and the cash fee as charged; they are part of `total`
    discounts: int = 0  # as given; they are already off `total`
    credited: int = 0  # with VAT
    credited_exempt: int = 0
    credited_vat: int = 0
    credited_fees: int = 0  # as charged
    credited_discounts: int = 0  # those of the credited units

    @property
    def taxed(self) -> int:
        """Taxable sales before VAT. Every `taxed` figure here excludes VAT."""
        return self.total - self.exempt - self.vat

    @property
    def credited_taxed(self) -> int:
        return self.credited - self.credited_exempt - self.credited_vat

    @property
    def net(self) -> int:
        return self.total - self.credited

    @property
    def net_taxed(self) -> int:
        return self.taxed - self.credited_taxed

    @property
    def net_exempt(self) -> int:
        return self.exempt - self.credited_exempt

    @property
    def net_vat(self) -> int:
        return self.vat - self.credited_vat

    @property
    def net_fees(self) -> int:
        return self.fees - self.credited_fees

    @property
    def net_discounts(self) -> int:
        return self.discounts - self.credited_discounts


def facts_of(record: OrderRecord, zone: ZoneInfo) -> list[Fact]:
    return [
        *_invoiced(record, zone),
        *_credited(record, zone),
        *_takings(record, zone),
        *_placed(record, zone),
    ]


def _day(moment: datetime, zone: ZoneInfo) -> str:
    return moment.astimezone(zone).date().isoformat()


def _invoiced(record: OrderRecord, zone: ZoneInfo) -> Iterator[Fact]:
    order = record.order
    if not order.invoiced_at:
        return
    day, fees = _day(order.invoiced_at, zone), order.shipping + order.cod_fee
    untaxed = [(e.vat_reason, e.total - e.discount) for e in record.lines if not e.taxable]
    if not order.tax_shipping:
        untaxed.append((fee_vat_reason(order.is_export), fees))
    exempt = sum(value for _reason, value in untaxed)
    figures = Figures(1, order.total, exempt, order.tax, fees, order.discount)
    yield Kind.SALES, day, (order.tax_rate,), figures
    for reason, value in untaxed if order.tax_rate else ():
        yield Kind.UNTAXED, day, (reason,), (value, 0)
    for line in record.lines:
        for addon in line.addons:  # never the buyer's text
            names = (addon["name"], addon["name_en"], addon["choice"], addon["choice_en"])
            yield Kind.ADDONS, day, names, (line.quantity, line.quantity * addon["price"])


def _credited(record: OrderRecord, zone: ZoneInfo) -> Iterator[Fact]:
    order = record.order
    for earlier, credit in enumerate(record.credits):
        if not credit.after_invoice:
            continue
        day, exempt = _day(credit.created_at, zone), credit.total - credit.taxable
        # Each is the step in a running sum, so that all of an order's credits leave no halala over.
        fees_before, discounts_before = _fees_and_discounts(record, record.credits[:earlier])
        fees, discounts = _fees_and_discounts(record, record.credits[: earlier + 1])
        figures = Figures(
            credited=credit.total,
            credited_exempt=exempt,
            credited_vat=credit.tax,
            credited_fees=fees - fees_before,
            credited_discounts=discounts - discounts_before,
        )
        yield Kind.SALES, day, (order.tax_rate,), figures
        lines = {str(line.position): line for line in record.lines}
        for part in credit.parts if exempt and order.tax_rate else ():
            line = lines.get(part["key"])  # or else it is a fee
            if not (line.taxable if line else order.tax_shipping):
                reason = line.vat_reason if line else fee_vat_reason(order.is_export)
                yield Kind.UNTAXED, day, (reason,), (0, part["value"])


def _parts_credited(record: OrderRecord, made: Sequence[Any]) -> Iterator[Part]:
    """Yield the units that these credits took of each part, and their value as it was priced.

    A credit's own values always include VAT, which prices may not.
    """
    if not made:
        return
    units, values = Counter[str](), Counter[str]()
    for credit in made:
        for taken in credit.parts:
            units[taken["key"]] += taken["units"]
            values[taken["key"]] += taken["value"]
    priced = parts_as_priced(record.order, record.lines)
    for part, taxed in zip(priced, with_tax(record.order, priced), strict=True):
        value = share_of(part.value, values[part.key], taxed.value) if taxed.value else 0
        yield part._replace(units=units[part.key], value=value)


def _fees_and_discounts(record: OrderRecord, made: Sequence[Any]) -> tuple[int, int]:
    """Return how much of the order's fees, and of its discount, these credits have undone."""
    fees = discounts = 0
    for part in _parts_credited(record, made):
        if part.line:
            discounts += share_of(part.line.discount, part.units, part.line.quantity)
        else:
            fees += part.value
    return fees, discounts


def _takings(record: OrderRecord, zone: ZoneInfo) -> Iterator[Fact]:
    for paid in record.payments:
        method = (paid.method, paid.name, paid.name_en)
        yield Kind.TAKINGS, _day(paid.created_at, zone), method, (paid.amount, 0)
    for refund in record.refunds:
        names = ((e.name, e.name_en) for e in record.payments if e.id == refund.payment_id)
        method = (refund.method, *next(names, ("", "")))
        yield Kind.TAKINGS, _day(refund.created_at, zone), method, (0, refund.amount)


def _placed(record: OrderRecord, zone: ZoneInfo) -> Iterator[Fact]:
    order = record.order
    day = datetime.fromtimestamp(milliseconds_of(order.id) // 1000, zone).date().isoformat()
    if order.status not in CLOSED:
        yield Kind.PLACED, day, (), (1, order.total)
        for line in record.lines:
            yield Kind.SELLERS, day, (line.variant_id,), (line.quantity, line.total - line.discount)
        for part in _parts_credited(record, record.credits):
            if part.line and (part.units or part.value):
                yield Kind.SELLERS, day, (part.line.variant_id,), (-part.units, -part.value)
    if order.status != Status.CANCELLED:
        key = (order.source, order.campaign, order.coupon_code, order.country_code, order.city)
        yield Kind.PROFIT, day, key, profit_of(record)
    for name in QUEUES:
        if (amount := getattr(order, name)) is not None:
            yield Kind.QUEUED, day, (name,), (1, amount)


class Purchase(NamedTuple):
    """What an order adds to its buyer's figures."""

    buyer: str  # an account's id, a guest's phone, or empty once the buyer is erased
    number: int
    placed_at: int  # in milliseconds, as the order's id has it
    spent: int
    phone: str
    email: str  # in lower case


class Buyer(NamedTuple):
    key: int | str  # an account's id, or a guest's phone
    orders: int
    spent: int
    last_number: int
    last_at: int  # this and the next two are those of the last order
    phone: str
    email: str


def purchase_of(order: Any) -> Purchase:
    buyer = str(order.customer_id or order.phone)
    placed_at = milliseconds_of(order.id)
    return Purchase(buyer, order.number, placed_at, order.net_paid, order.phone, order.lower_email)


def buyer_key(buyer: str) -> int | str:
    """A phone begins with a plus."""
    return int(buyer) if buyer.isdecimal() else buyer


def buyers_of(purchases: Iterable[Purchase]) -> dict[int | str, Buyer]:
    buyers: dict[int | str, Buyer] = {}
    for buyer, number, placed_at, spent, phone, email in purchases:
        key, last = buyer_key(buyer), (placed_at, phone, email)
        if known := buyers.get(key):
            last = max(last, (known.last_at, known.phone, known.email))
            number = max(number, known.last_number)
            buyers[key] = Buyer(key, known.orders + 1, known.spent + spent, number, *last)
        elif buyer:
            buyers[key] = Buyer(key, 1, spent, number, *last)
    return buyers
