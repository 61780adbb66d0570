"""The totals of a cart or an order."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.offer import offer_for
from dallah.shop.money import share_of
from dallah.shop.store.models import Store

WHOLE = 10_000  # tax rates are hundredths of a percent


@dataclass(frozen=True)
class QuoteLine:
    item: Variant
    quantity: int
    unit_price: int

    @property
    def total(self) -> int:
        return self.unit_price * self.quantity


@dataclass(frozen=True)
class Quote:
    lines: list[QuoteLine]
    currency: str
    subtotal: int
    shipping: int
    tax: int
    tax_rate: int
    tax_included: bool
    total: int


def quote(items: Iterable[tuple[Variant, int]], store: Store, now: datetime) -> Quote:
    lines = [QuoteLine(item, quantity, offer_for(item, now).price) for item, quantity in items]
    subtotal = sum(line.total for line in lines)
    shipping = store.shipping_fee if lines else 0
    tax, total = tax_and_total(subtotal + shipping, store.tax_rate, store.prices_include_tax)
    return Quote(
        lines=lines,
        currency=store.currency,
        subtotal=subtotal,
        shipping=shipping,
        tax=tax,
        tax_rate=store.tax_rate,
        tax_included=store.prices_include_tax,
        total=total,
    )


def tax_and_total(amount: int, rate: int, included: bool) -> tuple[int, int]:
    """Tax is worked out once, on goods and shipping together, not summed from rounded lines."""
    if included:
        return share_of(amount, rate, WHOLE + rate), amount
    tax = share_of(amount, rate, WHOLE)
    return tax, amount + tax


def percent(rate: int) -> str:
    """1500 as `15`, 750 as `7.5`."""
    return f"{rate / 100:g}"
