"""One gapless sequence, which invoices and credit notes share."""

from uuid import UUID

from django.db.models import F

from dallah.shop.invoices.models import Counter, InvoiceNumber


def take_number(order_id: UUID) -> int:
    """The counter stays locked until the transaction ends, so take no other lock after it."""
    while not Counter.objects.update(last=F("last") + 1):
        Counter.objects.bulk_create([Counter()], ignore_conflicts=True)
    return InvoiceNumber.objects.create(number=Counter.objects.get().last, order_id=order_id).number
