"""The orders that wait for an answer or for money, as conditions on `Order`."""

from django.db.models import Exists, F, OuterRef, Q

from dallah.infra.database.expressions import ExistsForEach
from dallah.shop.orders.models import COD, OrderEvent, Status

# `Order.due`, or minus `Order.owed`.
BALANCE = F("total") - F("credited") - F("paid") + F("refunded")
DUE = Q(paid__lt=F("total") - F("credited") + F("refunded"))

UNANSWERED = Q(status=Status.PENDING, payment_method=COD, paid=0)
WITH_COURIERS = DUE & Q(
    payment_method=COD, status__in=(Status.SHIPPED, Status.DELIVERED, Status.RETURNED)
)
# Let through before its transfer or card payment came, or after that payment was voided.
UNCOLLECTED = (
    DUE
    & ~Q(payment_method=COD)
    & Q(status__in=(Status.CONFIRMED, Status.SHIPPED, Status.DELIVERED, Status.RETURNED))
)


def reminded(**conditions: object) -> Exists:
    events = OrderEvent.objects.filter(order=OuterRef("pk"), kind=OrderEvent.REMINDED)
    return ExistsForEach(events.filter(**conditions))
