"""Taking back part of what an order is worth. No money moves here: see `payments.pay_back`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from django.utils.translation import gettext as _

from dallah.shop.catalog.models import Variant
from dallah.shop.catalog.stock import return_stock
from dallah.shop.invoices.issue import issue_credit_note
from dallah.shop.money import allocate, format_money, share_of
from dallah.shop.orders.models import Credit, CreditedPart, Order
from dallah.shop.orders.parts import Part, parts_left, parts_of
from dallah.shop.refusal import BadInput
from dallah.shop.text import one_line

LONGEST_REASON = 200


@dataclass(frozen=True)
class CreditRequest:
    """Units of parts, an amount, or both: then the amount is what those units are credited at."""

    reason: str
    units: Mapping[str, int] = field(default_factory=dict)  # by `Part.key`
    amount: int | None = None
    restock: bool = False


def all_that_is_left(order: Order, reason: str, *, restock: bool, fees: bool) -> CreditRequest:
    chosen = {part.key: part.units for part in parts_left(order) if fees or part.line}
    return CreditRequest(reason, chosen, restock=restock)


def value_of(order: Order, request: CreditRequest) -> int:
    """What `credit_order` would credit."""
    return sum(part.value for part in _take(parts_left(order), request, order.currency))


def credit_order(order: Order, request: CreditRequest, actor: str, at: datetime) -> int:
    """Credit a locked order, and return the amount. The caller's next `record` saves it."""
    reason = one_line(request.reason)
    if not 0 < len(reason) <= LONGEST_REASON:
        raise BadInput(
            _("Give a reason of up to %(most)s characters.") % {"most": LONGEST_REASON},
            field="reason",
        )
    taken = _take(parts_left(order), request, order.currency)
    if not taken:
        return 0
    earlier = list(order.credits.all())
    taxable = sum(part.value for part in taken if part.taxable)
    credit = order.credits.create(
        position=len(earlier),
        reason=reason,
        parts=[CreditedPart(key=p.key, units=p.units, value=p.value) for p in taken],
        taxable=taxable,
        tax=_tax(order, earlier, taxable),
        total=sum(part.value for part in taken),
        restocked=request.restock,
        after_invoice=order.invoiced_at is not None,
        created_at=at,
    )
    order.credited += credit.total
    if request.restock:
        _restock(order, taken, actor)
    if credit.after_invoice and credit.total:
        issue_credit_note(order, credit, actor)
    return credit.total


def _take(left: list[Part], request: CreditRequest, currency: str) -> list[Part]:
    units_left = {part.key: part.units for part in left}
    if any(not 0 <= n <= units_left.get(key, -1) for key, n in request.units.items()):
        raise BadInput(
            _("That is more than is left of an item. Check the quantities."), field="units"
        )
    if request.amount is not None and not any(request.units.values()):
        chosen = [part._replace(units=0) for part in left]
    else:
        chosen = [
            # A part's last units take whatever is left of its value.
            part._replace(
                units=n, value=share_of(part.value, n, part.units) if part.units else part.value
            )
            for part in left
            if (n := request.units.get(part.key)) is not None
        ]
    if request.amount is not None:
        most = sum(part.value for part in chosen)
        if request.amount > most:
            raise BadInput(
                _("The most that can be refunded for this is %(most)s.")
                % {"most": format_money(most, currency)},
                field="amount",
            )
        shares = allocate(request.amount, [part.value for part in chosen])
        chosen = [part._replace(value=share) for part, share in zip(chosen, shares, strict=True)]
    return [part for part in chosen if part.units or part.value]


def _tax(order: Order, earlier: list[Credit], taxable: int) -> int:
    """Rounded on the running sum, so that all the credits together give back exactly the tax."""
    if not taxable:
        return 0
    whole = sum(part.value for part in parts_of(order) if part.taxable)
    so_far = taxable + sum(credit.taxable for credit in earlier)
    return share_of(order.tax, so_far, whole) - sum(credit.tax for credit in earlier)


def _restock(order: Order, taken: list[Part], actor: str) -> None:
    units = {p.line.variant_id: p.units for p in taken if p.line and p.line.took_stock}
    variants = Variant.objects.filter(pk__in=list(units))
    return_stock([(variant, units[variant.pk]) for variant in variants], order.id, actor)
