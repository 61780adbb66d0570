"""Money that came in and went back, by the way it was paid."""

from collections import Counter
from typing import NamedTuple

from django.db.models import OuterRef, Subquery, Sum

from dallah.shop.payments.methods import payment_label
from dallah.shop.payments.models import Payment, Refund
from dallah.shop.reports.period import Period


class Takings(NamedTuple):
    method: str  # in the active language
    received: int
    refunded: int

    @property
    def net(self) -> int:
        return self.received - self.refunded


def takings_in(period: Period) -> list[Takings]:
    """Largest first. A refund counts once it is done, on the day it was asked for."""
    paid_by = Payment.objects.filter(order_id=OuterRef("order_id"), id=OuterRef("payment_id"))
    payments = Payment.objects.filter(period.holds("created_at")).values_list("method")
    refunds = Refund.objects.filter(period.holds("created_at"), state=Refund.State.DONE)
    received: Counter[str] = Counter()
    refunded: Counter[str] = Counter()
    for method, amount in payments.annotate(sum=Sum("amount")):
        received[payment_label(method)] += amount
    by_method = refunds.annotate(method=Subquery(paid_by.values("method"))).values_list("method")
    for method, amount in by_method.annotate(sum=Sum("amount")):
        refunded[payment_label(method)] += amount
    rows = (Takings(method, received[method], refunded[method]) for method in received | refunded)
    return sorted(rows, key=lambda row: (-row.received, row.method))
