"""What one order has left the shop, and each of its lines' share of that."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from dallah.shop.money import allocate, share_of
from dallah.shop.orders.models import Status
from dallah.shop.orders.parts import COD_FEE, SHIPPING
from dallah.shop.payments.models import KEPT_BY_COURIER
from dallah.shop.reports.records import OrderRecord

FINISHED = frozenset({Status.DELIVERED.value, Status.RETURNED.value, Status.REFUSED.value})


class Profit(NamedTuple):
    """The counts are of orders, or of units in a line's share."""

    delivered: int = 0  # returned ones too
    refused: int = 0
    on_way: int = 0
    sales: int = 0  # with VAT, shipping and fees, and before discounts
    discounts: int = 0
    refunds: int = 0  # with VAT
    vat: int = 0  # after credits
    goods: int = 0  # the cost of the units that did not go back into stock
    shipping: int = 0
    refusals: int = 0  # what refused parcels cost to ship
    shortfalls: int = 0
    spend: int = 0
    # The rest are not part of `profit`.
    on_way_total: int = 0
    without_cost: int = 0  # the price of the units whose cost is unknown
    with_courier: int = 0
    parcels_without_cost: int = 0

    @property
    def profit(self) -> int:
        costs = self.goods + self.shipping + self.refusals + self.shortfalls
        return self.sales - self.discounts - self.refunds - self.vat - costs

    @property
    def after_spend(self) -> int:
        return self.profit - self.spend


def total_of(figures: Iterable[Profit]) -> Profit:
    return Profit(*map(sum, zip(*figures, strict=True)))


def profit_of(record: OrderRecord) -> Profit:
    order = record.order
    if order.status not in FINISHED:
        return Profit(on_way=1, on_way_total=order.total - order.credited)
    goods, without_cost = map(sum, _line_costs(record))
    is_refused = order.status == Status.REFUSED
    parcel = order.refusal_cost if is_refused else order.shipping_cost
    lacks_cost = int(parcel is None and order.requires_shipping and not order.is_pickup)
    if is_refused:  # it was never a sale
        return Profit(refused=1, goods=goods, refusals=parcel or 0, parcels_without_cost=lacks_cost)
    due = max(0, order.total - order.credited - order.paid - order.with_courier + order.refunded)
    # A chargeback, or a refund in a gateway's dashboard, takes money back without a credit.
    taken_back = min(due, order.refunded)
    kept = sum(each.amount for each in record.payments if each.method == KEPT_BY_COURIER)
    return Profit(
        delivered=1,
        sales=order.total + order.discount,
        discounts=order.discount,
        refunds=order.credited + taken_back,
        vat=order.tax - sum(credit.tax for credit in record.credits),
        goods=goods,
        shipping=parcel or 0,
        shortfalls=kept + due - taken_back,
        without_cost=without_cost,
        with_courier=order.with_courier,
        parcels_without_cost=lacks_cost,
    )


def shares_of(record: OrderRecord) -> list[Profit]:
    """Split `profit_of` between the order's lines, so that the amounts add up to it exactly.

    A line has its own price, discount, credits, VAT and cost. What belongs to the whole order,
    such as shipping, is shared in proportion to the lines' prices after discount.
    """
    whole, lines = profit_of(record), record.lines
    count = "delivered" if whole.delivered else "refused" if whole.refused else "on_way"
    if len(lines) == 1:
        return [whole._replace(**{count: lines[0].quantity})]
    units = [line.quantity for line in lines]
    values = [line.total - line.discount for line in lines]
    weights = values if any(values) else units
    own = _own_amounts(record, values) if whole.delivered else {}
    if not whole.on_way:
        own["goods"], without_cost = _line_costs(record)
        own |= {"without_cost": without_cost} if whole.delivered else {}
    columns, nothing = [], [0] * len(lines)
    for name, amount in zip(Profit._fields, whole, strict=True):
        column = own.get(name, nothing)
        if name == count:
            column = units
        elif rest := amount - sum(column):
            column = [a + b for a, b in zip(column, allocate(rest, weights), strict=True)]
        columns.append(column)
    return list(map(Profit._make, zip(*columns, strict=True)))


def _line_costs(record: OrderRecord) -> tuple[list[int], list[int]]:
    """Return each line's cost of goods, and the price of its units that have no cost."""
    restocked = _credited(record, "units", only_restocked=True)
    costs, unknown = [], []
    for line in record.lines:
        gone = line.quantity - restocked.get(str(line.position), 0)
        costs.append(gone * (line.unit_cost or 0))
        unknown.append(share_of(line.total, gone, line.quantity) if line.unit_cost is None else 0)
    return costs, unknown


def _own_amounts(record: OrderRecord, values: list[int]) -> dict[str, list[int]]:
    """Return the amounts that belong to each line alone. Those of the fees are left out."""
    order, lines = record.order, record.lines
    taxable = [line.taxable for line in lines] + [order.tax_shipping]

    def split_tax(tax: int, amounts: list[int]) -> list[int]:
        weights = [amount * is_taxed for amount, is_taxed in zip(amounts, taxable, strict=True)]
        return allocate(tax if any(weights) else 0, weights)[:-1]

    credited = _credited(record, "value")
    refunds = [credited.get(str(line.position), 0) for line in lines]
    fees_back = credited.get(SHIPPING, 0) + credited.get(COD_FEE, 0)
    charged = split_tax(order.tax, [*values, order.shipping + order.cod_fee])
    returned = split_tax(sum(credit.tax for credit in record.credits), [*refunds, fees_back])
    return {
        "sales": [
            line.total + (0 if order.tax_included else tax)
            for line, tax in zip(lines, charged, strict=True)
        ],
        "discounts": [line.discount for line in lines],
        "refunds": refunds,
        "vat": [a - b for a, b in zip(charged, returned, strict=True)],
    }


def _credited(record: OrderRecord, what: str, *, only_restocked: bool = False) -> dict[str, int]:
    """Sum the credited `units` or `value` of each of the order's parts."""
    if not record.credits:
        return {}
    sums: Counter[str] = Counter()
    for credit in record.credits:
        for part in credit.parts if credit.restocked or not only_restocked else ():
            sums[part["key"]] += part[what]
    return sums
